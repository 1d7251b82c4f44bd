//! A diagram's states, outputs and arguments, as firmware spells them.

use mutrig_tests::{Project, make, repository};

fn project(source: &str, bug: u8, model: (&str, &str), bind: &str) -> Project {
    let project = Project::empty();
    project
        .write("main.c", format!("#define BUG {bug}\nvoid wait(void) {{}}\n{source}"))
        .write(model.0, model.1);
    let head = format!("model.file = '{}'\ntarget = {{ kind = 'sim', elf = 'main.elf' }}", model.0);
    project.write("campaign.toml", format!("{head}\n[bind]\ninput = 'wait'\n{bind}"));
    let rules = format!("--file={}", repository("examples/boards/board.mk").display());
    make(project.path(), &[&rules, "SOURCES=main.c", "OPT=-O0 -w", "OUT=main.elf"]);
    project
}

#[test]
fn a_mealy_machines_output_is_sampled_after_each_input() {
    let model = r#"digraph { __start0 -> shut; shut -> open [label="syn/SYN+ACK"]; shut -> shut [label="fin/-"];
        open -> open [label="syn/ACK"]; open -> shut [label="fin/-"] }"#;
    let source = "volatile int syn; int is_open;
        enum { OUT_RESET, OUT_ACK, OUT_SYN_ACK, OUT_NONE } out = OUT_ACK;
        int main(void) { for (;;) {
            wait();
            out = syn ? (is_open ? OUT_ACK : OUT_SYN_ACK) : BUG == 1 && is_open ? OUT_RESET : OUT_NONE;
            is_open = syn || (BUG == 2 && is_open);
        } }";
    let bind = "observe.output = 'out'\nactions.syn.set.syn = 1\nactions.fin.set.syn = 0";
    let run = |bug| project(source, bug, ("tcp.dot", model), bind).run();
    run(0).exits(0);
    run(1).fails_with(&["OUT_RESET"]);
    run(2).fails_with(&["the outputs are [ACK], not [SYN+ACK]"]);
}

#[test]
fn quotes_match_enumerators_and_a_setup_step_takes_arguments() {
    let model = "@startuml\nnote as variables\n  colour : <Red> | <DarkRed> := <Red>\nend note\n[*] --> LampOff\n\
        LampOff --> LampOn : power(level: nat) [level = 7]\n\
        LampOn --> LampOn : paint(c: <Red> | <DarkRed>) / painted(colour); colour := c\n@enduml";
    let source = "enum colour { COLOUR_DARK_RED, COLOUR_RED } colour = COLOUR_RED;
        enum { ST_LAMP_OFF, ST_LAMP_ON, ST_COUNT } state; volatile int level; volatile unsigned char wanted;
        void painted(enum colour old) {}
        int main(void) { for (;;) {
            wait();
            if (level == 7) state = ST_LAMP_ON;
            if (level < 0 && state == ST_LAMP_ON) { painted(BUG ? wanted : colour); colour = wanted; }
        } }";
    let bind = "setup = ['power(7)']\nobserve = { state = 'state', colour = 'colour' }\n[bind.actions]\n\
        power.set.level = '$level'\npaint.set = { level = -1, wanted = '(enum colour)$c' }\n\
        painted = { at = 'painted', args.colour = 'old' }";
    let run = |bug| project(source, bug, ("lamp.puml", model), bind).run();
    run(0).exits(0);
    run(1).fails_with(&["DarkRed"]);
}
