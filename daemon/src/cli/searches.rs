//! The options of the commands that search a model, and the work that they stand for.

use std::num::NonZero;
use std::time::Duration;

use clap::Args;
use mutrig_proto as proto;

use super::args::{milliseconds, time};

#[derive(Args)]
pub struct CheckArgs {
    #[command(flatten)]
    property: PropertyArgs,
    /// Look for cycles that pass no `progress` label
    #[arg(long, conflicts_with = "ltl")]
    non_progress: bool,
    /// Count every state: no reduction, no stop at a violation and no claims
    #[arg(long)]
    full: bool,
    /// Write the counterexample to this file, for SPIN to replay
    #[arg(long, value_name = "FILE")]
    trail: Option<String>,
    #[command(flatten)]
    search: SearchArgs,
    #[command(flatten)]
    lockstep: LockstepArgs,
}

#[derive(Args)]
pub struct GenerateArgs {
    #[command(flatten)]
    goals: GoalArgs,
    /// The number of ways to each fault for each mutant [default: 1]
    #[arg(short, value_name = "N")]
    k: Option<u32>,
    /// The most steps in the whole suite; the heaviest items come first
    #[arg(long, value_name = "N")]
    steps: Option<u64>,
    /// The weight of an action, a transition, a state or a requirement; can be repeated
    #[arg(long = "weight", value_name = "NAME=N", value_parser = weight)]
    weights: Vec<(String, u32)>,
    #[command(flatten)]
    search: SearchArgs,
    #[command(flatten)]
    genetics: GeneticArgs,
}

#[derive(Args)]
pub struct MutateArgs {
    /// Use only this operator; can be repeated
    #[arg(long = "operator", value_name = "NAME")]
    operators: Vec<String>,
    /// Write each mutant into this directory, in the model's own format
    #[arg(long, value_name = "DIR")]
    out: Option<String>,
    /// Also list a combination of mutants that reaches this fault, if none does alone; can be repeated
    #[arg(long = "fault", value_name = "EXPR", allow_hyphen_values = true)]
    faults: Vec<String>,
    /// Do the same for the campaign's faults
    #[arg(long)]
    combine: bool,
    #[command(flatten)]
    genetics: GeneticArgs,
}

#[derive(Args)]
pub struct RepairArgs {
    #[command(flatten)]
    property: PropertyArgs,
    /// Start from this counterexample of SPIN's
    #[arg(long, value_name = "FILE")]
    trail: Option<String>,
    /// Write each repaired model into this directory
    #[arg(long, value_name = "DIR")]
    out: Option<String>,
    /// Write the repair with this number over the model
    #[arg(long, value_name = "N")]
    apply: Option<NonZero<u32>>,
}

#[derive(Args)]
pub struct GoalArgs {
    #[command(flatten)]
    faults: FaultArgs,
    /// faults, mutants, states, transitions, switch:N, conditions, def-use, requirements or random;
    /// can be repeated [default: faults if one is given, else mutants]
    #[arg(long = "criterion", value_name = "C")]
    criteria: Vec<String>,
    /// Use only this operator; can be repeated
    #[arg(long = "operator", value_name = "NAME")]
    operators: Vec<String>,
    /// Exit 1 if the mutation score is lower
    #[arg(long, value_name = "PERCENT")]
    min_score: Option<f64>,
}

#[derive(Args)]
struct FaultArgs {
    /// A state that must never be reached: an expression, or `deadlock`; can be repeated
    #[arg(long, value_name = "EXPR", allow_hyphen_values = true)]
    fault: Vec<String>,
}

#[derive(Args)]
struct PropertyArgs {
    #[command(flatten)]
    faults: FaultArgs,
    /// A formula that must hold, or the name of one in the model
    #[arg(long, value_name = "FORMULA")]
    ltl: Option<String>,
    /// Count only cycles in which each process that stays enabled moves
    #[arg(long)]
    fair: bool,
}

#[derive(Args)]
#[command(next_help_heading = "Search")]
struct SearchArgs {
    /// auto, exact or aco (an ant colony) [default: auto]
    #[arg(long, value_name = "S")]
    search: Option<String>,
    /// The colony's pheromone on each arc at the start
    #[arg(long, value_name = "X")]
    pheromone: Option<f64>,
    /// The colony's ants
    #[arg(long, value_name = "N")]
    ants: Option<u32>,
    /// The most firings of one ant
    #[arg(long, value_name = "N")]
    depth: Option<u32>,
    /// The colony's iterations
    #[arg(long, value_name = "N")]
    iterations: Option<u32>,
    /// The share of pheromone that each iteration takes away, from 0 to 1
    #[arg(long, value_name = "X")]
    evaporation: Option<f64>,
}

#[derive(Args)]
#[command(next_help_heading = "Faults that no single mutant reaches")]
struct GeneticArgs {
    /// The most mutants to combine; 1 turns the genetic search off [default: 4]
    #[arg(long, value_name = "N")]
    max_edits: Option<u32>,
    /// The most combinations to try for each fault [default: what fits a small budget]
    #[arg(long, value_name = "N")]
    evaluations: Option<u64>,
}

#[derive(Args)]
#[command(next_help_heading = "Against the live target")]
struct LockstepArgs {
    /// Explore the model against the campaign's target; a model that talks to a program always is
    #[arg(long)]
    lockstep: bool,
    /// The most steps to execute, those of replays included [default: 100000]
    #[arg(long, value_name = "N")]
    steps: Option<NonZero<u64>>,
    /// How long a program may take to answer [default: 2s]
    #[arg(long, value_name = "TIME", value_parser = time)]
    wait: Option<Duration>,
    /// Backtrack by re-execution even where the target has snapshots
    #[arg(long)]
    no_snapshots: bool,
}

impl From<CheckArgs> for proto::Check {
    fn from(args: CheckArgs) -> Self {
        let CheckArgs { property, non_progress, full, trail, search, lockstep } = args;
        let PropertyArgs { faults: FaultArgs { fault: faults }, ltl, fair } = property;
        let lockstep = Some(proto::Lockstep {
            forced: lockstep.lockstep,
            steps: lockstep.steps.map(NonZero::get),
            wait_milliseconds: lockstep.wait.map(milliseconds),
            no_snapshots: lockstep.no_snapshots,
        });
        Self { faults, full, ltl, fair, non_progress, search: Some(search.into()), trail, lockstep }
    }
}

impl From<GenerateArgs> for proto::Generate {
    fn from(GenerateArgs { goals, k, steps, weights, search, genetics }: GenerateArgs) -> Self {
        let (search, weights) =
            (Some(genetics.after(search.into())), weights.into_iter().collect());
        Self { k, steps, weights, search, ..goals.into() }
    }
}

impl From<MutateArgs> for proto::Mutate {
    fn from(MutateArgs { operators, out, faults, combine, genetics }: MutateArgs) -> Self {
        let (criteria, search) = (vec!["faults".into()], Some(genetics.after(Default::default())));
        let wanted = combine || !faults.is_empty();
        let combine = proto::Generate { faults, criteria, search, ..Default::default() };
        Self { operators, out, combine: wanted.then_some(combine) }
    }
}

impl GeneticArgs {
    fn after(self, search: proto::Search) -> proto::Search {
        proto::Search { max_edits: self.max_edits, evaluations: self.evaluations, ..search }
    }
}

impl From<GoalArgs> for proto::Generate {
    fn from(GoalArgs { faults, criteria, operators, min_score }: GoalArgs) -> Self {
        Self { faults: faults.fault, criteria, operators, min_score, ..Self::default() }
    }
}

impl From<RepairArgs> for proto::Repair {
    fn from(RepairArgs { property, trail, out, apply }: RepairArgs) -> Self {
        let PropertyArgs { faults, ltl, fair } = property;
        Self { faults: faults.fault, ltl, fair, trail, out, apply: apply.map(NonZero::get) }
    }
}

impl From<SearchArgs> for proto::Search {
    fn from(args: SearchArgs) -> Self {
        let SearchArgs { search: method, pheromone, ants, depth, iterations, evaporation } = args;
        Self { method, pheromone, ants, depth, iterations, evaporation, ..Self::default() }
    }
}

fn weight(text: &str) -> Result<(String, u32), &'static str> {
    let split =
        || text.rsplit_once('=').and_then(|(name, it)| Some((name.into(), it.parse().ok()?)));
    split().ok_or("expected a name and a whole number, as in `brake=10`")
}
