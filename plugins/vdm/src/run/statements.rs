use super::{Emitted, Machine, Observer, Outcome, operators};
use crate::Data;
use crate::syntax::{Node, Op};

impl<O: Observer> Machine<'_, O> {
    pub(super) fn execute(&mut self, node: &Node) -> Outcome<()> {
        let parts = &node.parts[..];
        self.observer.ran(node);
        match &node.op {
            Op::Assign => self.assign(node),
            Op::If | Op::Cases => self.branch(node)?.map_or(Ok(()), |body| self.execute(body)),
            Op::Let(_) | Op::Declare(_) => {
                let value = self.value(&parts[0])?;
                self.with(value, |it| it.execute(&parts[1]))
            }
            Op::While => {
                while self.truth(&parts[0])? {
                    self.spend(1, &node.span)?;
                    self.execute(&parts[1])?;
                }
                Ok(())
            }
            Op::For(_) => self.count(node),
            Op::Each(_) => self.bind(&parts[..1], &mut |it| it.execute(&parts[1]).map(|()| true)),
            Op::Emit(_, output) => {
                let args = self.values(parts)?;
                self.outputs.push(Emitted { output: *output, args });
                Ok(())
            }
            _ => parts.iter().try_for_each(|part| self.execute(part)),
        }
    }

    fn count(&mut self, node: &Node) -> Outcome<()> {
        let parts = &node.parts;
        let (first, last) = (self.number(&parts[0])?, self.number(&parts[1])?);
        let step = self.number(&parts[2])?;
        self.observer.compared(&node.span, first, last);
        let values = std::iter::successors(Some(first), |value| value.checked_add(step));
        for value in values.take_while(|&it| if step < 0 { it >= last } else { it <= last }) {
            self.spend(1, &node.span)?;
            self.with(Data::Int(value), |it| it.execute(&parts[3]))?;
        }
        Ok(())
    }

    fn assign(&mut self, node: &Node) -> Outcome<()> {
        let (target, root) = (&node.parts[0], node.parts[0].root());
        let mut value = self.value(&node.parts[1])?;
        if !std::ptr::eq(target, root) {
            let mut whole = self.value(root)?;
            *self.part(target, &mut whole, true)? = value;
            value = whole;
        }
        self.conform(&root.ty, &value, &node.span)?;
        match root.op {
            Op::Variable(index) => self.variables.to_mut()[index as usize] = value,
            Op::Local(slot) => self.stack.to_mut()[slot as usize] = value,
            _ => {}
        }
        self.observer.accessed(root, true);
        Ok(())
    }

    /// The part of the whole that the target's fields and indices lead to.
    fn part<'d>(
        &mut self,
        target: &Node,
        whole: &'d mut Data,
        last: bool,
    ) -> Outcome<&'d mut Data> {
        let index = match target.op {
            Op::Apply => self.value(&target.parts[1])?,
            Op::Field(_, index) => Data::Int(index as i64 + 1),
            _ => return Ok(whole),
        };
        let outer = self.part(&target.parts[0], whole, false)?;
        self.note_index(target, outer, &index);
        operators::element_mut(outer, &index, last).map_err(|cause| cause.at(&target.span))
    }
}
