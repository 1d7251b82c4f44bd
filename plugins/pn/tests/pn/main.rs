mod behaviour;
mod corpus;
mod files;
mod operators;
mod random;
mod reference;

use mutrig_sdk::views::net::Net;
use mutrig_sdk::{File, Model};

fn file(name: &str, text: &str) -> File {
    File { name: name.into(), bytes: text.into() }
}

fn load(file: &File) -> (Box<dyn Model>, Net) {
    let model = mutrig_pn::plugin().formalisms[0].load(file).unwrap();
    let net = model.view().unwrap().decode().unwrap();
    (model, net)
}
