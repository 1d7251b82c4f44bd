//! Adds a combination of mutants for each fault that no mutant was found to reach.

use mutrig_sdk::{Combination, Criterion, Message, Result};

use super::judge::{Case, Judge};
use crate::genetic::{Fitness, evolve};
use crate::steps::Maze;
use crate::terrain::Quest;
use crate::{Budget, Model};

#[derive(Default)]
pub struct Combined {
    pub found: Vec<Combination>,
    pub notes: Vec<String>,
}

impl<'m, M: Model> Judge<'_, 'm, M> {
    /// Appends each combination to the mutants, and its case to theirs.
    pub fn combine(
        &self,
        mutants: &mut Vec<Option<M::Mutant<'m>>>,
        cases: &mut Vec<Case>,
    ) -> Result<Combined> {
        let (request, mut combined) = (self.request, Combined::default());
        let (genetics, genes) = (request.search.genetics, request.mutants.len() as u32);
        if genetics.edits < 2 || genes < 2 || !request.criteria.contains(&Criterion::Faults) {
            return Ok(combined);
        }
        let model = self.atlas.model();
        let mutant = |parts: &[u32]| {
            model.mutant(&Message::join(parts.iter().map(|&it| &request.mutants[it as usize]))?)
        };
        for (index, &question) in self.questions.iter().enumerate() {
            if cases.iter().flat_map(Case::ways).any(|(fault, _)| fault as usize == index) {
                continue;
            }
            let evaluate = |parts: &[u32], budget: &Budget| {
                let Some(mutant) = mutant(parts)? else { return Ok(Fitness::WORST) };
                Fitness::of(
                    Quest { maze: Maze::new(model, &mutant, model.scenario()), question },
                    budget,
                )
            };
            let (parts, evaluations) = evolve(genes, genetics, self.job, evaluate)?;
            let name = &model.scenario().faults[index].name;
            let outcome = match parts {
                // Its share of the budget was too small, and now it gets all of it.
                Some(parts) if parts.len() == 1 => {
                    let single = parts[0] as usize;
                    cases.splice(single..=single, self.judge(&mutants[single..=single], &[])?);
                    continue;
                }
                None => "nor in the combinations of them that were tried".into(),
                Some(parts) => {
                    let (first, count) = (mutants.len(), parts.len());
                    mutants.push(mutant(&parts)?);
                    cases.extend(self.judge(&mutants[first..], &[])?);
                    combined.found.push(Combination { parts, evaluations });
                    format!("but in a combination of {count}")
                }
            };
            combined.notes.push(format!(
                "no way to the fault `{name}` was found in any mutant, {outcome} ({evaluations} evaluations)"
            ));
        }
        Ok(combined)
    }
}
