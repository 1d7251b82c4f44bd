//! The types of Neo4j's own functions.

use mutrig_sdk::Datum;

use super::expressions::Typing;
use super::{Checker, Flaw};
use crate::view::Expr;
use crate::view::Type::{self, *};

impl Checker<'_> {
    pub fn call(&mut self, name: &str, arguments: &mut [Expr]) -> Typing {
        arguments.iter_mut().for_each(|argument| self.expr(argument));
        let first = arguments.first().map_or(Any, |argument| argument.ty.clone());
        let any_null = arguments.iter().any(|argument| argument.nullable);
        let (parameters, result) = signature(name, &first);
        for (argument, parameter) in arguments.iter().zip(&parameters) {
            self.agree(&argument.ty, parameter);
            let whole = argument.ty != Float;
            let negative = name != "range" && matches!(argument.literal(), Some(Datum::Int(..0)));
            self.require(*parameter != Int || whole && !negative, Flaw::BadArgument);
        }
        if let Some(likely) = likely_argument(name) {
            self.hints.push((first.clone(), likely));
        }
        match name {
            "coalesce" => (self.alike(arguments.iter()), arguments.iter().all(|it| it.nullable)),
            "head" | "last" => (self.element(&first), true),
            "count" | "collect" | "sum" => (result, false),
            "min" | "max" | "avg" => (result, any_null || !self.grouped),
            "size" | "reverse" => {
                self.require(first.fits(&Text) || first.fits(&Type::list(Any)), Flaw::WrongType);
                (result, any_null)
            }
            "tointeger" | "tofloat" | "toboolean" | "nullif" | "exists" | "point" => (result, true),
            _ => {
                let lenient =
                    !result.is_known() || name.contains('.') || name.starts_with("percentile");
                (result, any_null || lenient || name.ends_with("ornull"))
            }
        }
    }
}

fn likely_argument(name: &str) -> Option<Type> {
    match name {
        "size" | "reverse" | "isempty" => Some(Type::list(Any)),
        "sum" | "avg" | "tointeger" | "tofloat" => Some(Number),
        "date" | "duration.between" | "duration.indays" | "duration.inmonths" => Some(Date),
        "datetime" | "duration.inseconds" => Some(DateTime),
        "localdatetime" => Some(LocalDateTime),
        "duration" => Some(Duration),
        _ => None,
    }
}

/// The types of the parameters, as far as they are fixed, and of the result.
fn signature(name: &str, first: &Type) -> (Vec<Type>, Type) {
    let (node, relationship) = (Node(Vec::new()), Relationship(None));
    match name {
        "count" | "size" | "id" | "timestamp" | "tointeger" | "tointegerornull" => (vec![], Int),
        "tofloat" | "tofloatornull" | "rand" | "pi" | "e" => (vec![], Float),
        "tostring" | "tostringornull" | "elementid" | "randomuuid" | "valuetype" => (vec![], Text),
        "toboolean" | "tobooleanornull" | "exists" | "isempty" | "isnan" => (vec![], Bool),
        "min" | "max" | "reverse" | "nullif" => (vec![], first.clone()),
        "sum" | "avg" if *first == Duration => (vec![], Duration),
        "sum" | "abs" | "percentiledisc" => (vec![Number], first.clone()),
        "sign" => (vec![Number], Int),
        "round" => (vec![Number, Int, Text], Float),
        "avg" | "stdev" | "stdevp" | "percentilecont" | "ceil" | "floor" | "sqrt" | "exp"
        | "log" | "log10" | "sin" | "cos" | "tan" | "cot" | "asin" | "acos" | "atan" | "atan2"
        | "degrees" | "radians" | "haversin" => (vec![Number, Number], Float),
        "collect" => (vec![], Type::list(first.clone())),
        "tail" => (vec![Type::list(Any)], first.clone()),
        "range" => (vec![Int, Int, Int], Type::list(Int)),
        "tolower" | "toupper" | "lower" | "upper" | "trim" | "ltrim" | "rtrim" | "btrim"
        | "replace" | "normalize" => (vec![Text, Text, Text], Text),
        "left" | "right" | "substring" => (vec![Text, Int, Int], Text),
        "split" => (vec![Text], Type::list(Text)),
        "char_length" | "character_length" => (vec![Text], Int),
        "keys" => (vec![], Type::list(Text)),
        "properties" => (vec![], Map(None)),
        "labels" => (vec![node], Type::list(Text)),
        "type" => (vec![relationship], Text),
        "startnode" | "endnode" => (vec![relationship], node),
        "length" => (vec![Path], Int),
        "nodes" => (vec![Path], Type::list(node)),
        "relationships" => (vec![Path], Type::list(relationship)),
        "point" => (vec![], Point),
        "point.distance" => (vec![Point, Point], Float),
        "point.withinbbox" => (vec![Point, Point, Point], Bool),
        _ => match name.split('.').next() {
            Some("date") => (vec![], Date),
            Some("datetime") => (vec![], DateTime),
            Some("localdatetime") => (vec![], LocalDateTime),
            Some("time" | "localtime") => (vec![], Time),
            Some("duration") => (vec![], Duration),
            _ => (vec![], Any),
        },
    }
}
