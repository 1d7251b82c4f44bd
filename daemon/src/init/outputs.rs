//! Binds the outputs that a model marks as such.

use mutrig_debug::survey::{Function, Slot, Survey};

use super::actions::{by_function, choose};
use super::arguments::arrival;
use super::draft::Draft;
use super::events::{Events, Route};
use super::likeness::{Choice, count_settled};
use super::needs::Action;

pub struct Outputs<'a> {
    actions: &'a [Action],
    survey: &'a Survey,
    functions: Vec<Choice<usize>>,
    /// Present if constants name more of them than functions do.
    events: Option<Events<'a>>,
}

impl<'a> Outputs<'a> {
    /// The inputs may go through a `dispatcher`, which may return the outputs.
    pub fn new(actions: &'a [Action], survey: &'a Survey, dispatcher: Option<&Function>) -> Self {
        let functions = by_function(actions, survey);
        let is_dispatcher =
            |function: &Function| dispatcher.is_some_and(|it| it.name == function.name);
        let has_data = actions.iter().any(|it| !it.parameters.is_empty());
        let events = Events::find(actions, survey, |route| match route {
            Route::Parameter(function, _) if is_dispatcher(function) => None,
            Route::Parameter(function, _) => survey.is_location(&function.name).then_some(2),
            _ if has_data => None,
            Route::Result(function) => is_dispatcher(function).then_some(3),
            Route::Variable(_) => Some(1),
        });
        let events = events.filter(|it| it.settled() > count_settled(&functions));
        Self { actions, survey, functions, events }
    }

    pub fn are_returned(&self) -> bool {
        self.events.as_ref().is_some_and(|it| matches!(it.routes[0], Route::Result(_)))
    }

    /// Gives the variable that holds them, if one does.
    pub fn write(&self, draft: &mut Draft) -> Option<&'a Slot> {
        if !self.actions.is_empty() {
            draft.comment(
                "Outputs: the firmware must show them by itself, exactly when the model says so.",
            );
        }
        let Some(events) = &self.events else {
            for (action, choice) in self.actions.iter().zip(&self.functions) {
                choose(draft, action, choice.clone().and_then(|it| at(action, it, self.survey)));
            }
            return None;
        };
        draft.confirm("outputs?", "do the outputs go through", &events.route_names());
        for (index, action) in self.actions.iter().enumerate() {
            match (events.routes[0], events.constant(index)) {
                (Route::Parameter(function, slot), constant) => {
                    choose(
                        draft,
                        action,
                        constant.and_then(|it| arrival(action, function, Some((slot, it)))),
                    );
                }
                (_, Choice::Settled(constant)) => {
                    draft.comment(&format!("`{}` is `{constant}` in `output`.", action.name))
                }
                (_, Choice::Open(_)) => choose(draft, action, Choice::Open(Vec::new())),
            }
        }
        if let Route::Variable(slot) = events.routes[0] { Some(slot) } else { None }
    }
}

/// An output at the function with this index, if a campaign can stop there.
pub fn at(action: &Action, function: usize, survey: &Survey) -> Choice<String> {
    let function = &survey.functions[function];
    let binding = arrival(action, function, None);
    if survey.is_location(&function.name) { binding } else { binding.into_open() }
}
