//! However a model was saved, it has the same mutants.

use mutrig_tests::Project;

const MODELS: [(&str, &str); 8] = [
    ("net", "# A remark.\npl é (1)\ntr t é -> q\n"),
    ("pnml", "<pnml>\n<net><place id='é'/>\n<transition id='t'/></net></pnml>\n"),
    ("epn.toml", "places.'é' = 1\n[transitions.t]\nin = 'é'\nguard = 'é > 0' # A remark.\n"),
    ("puml", "' A remark.\n[*] --> é\né --> b : go\n"),
    ("mmd", "stateDiagram-v2\n%% A remark.\n[*] --> é\né --> b : go\n"),
    ("pml", "#define N 1 // é\nbyte v;\ninit { v = N }\n"),
    ("ccs", "; A remark.\n((é:STOP) || (~é:STOP))\n"),
    ("cypher", "// A remark.\nMATCH (é:A)\nRETURN é.b > 1\n"),
];

#[test]
fn encodings_line_ends_and_names_change_no_mutant() {
    let project = Project::empty();
    let ids = |file: &str, bytes: Vec<u8>| {
        let listed = project.write(file, bytes).mutrig(&["mutate", file, "--json"]).exits(0).json();
        crate::each(&listed["mutants"], "id").join(" ")
    };
    for (ending, text) in MODELS {
        let clean = ids(&format!("m.{ending}"), text.into());
        assert!(!clean.is_empty(), "{ending}");
        let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        for bytes in [
            windows.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            windows.into(),
            text.replace('\n', "\r").into(),
            text.replace('é', "e\u{301}").into(),
        ] {
            assert_eq!(
                ids(&format!("Größe 2.{}", ending.to_uppercase()), bytes),
                clean,
                "{ending}"
            );
        }
    }
}

#[test]
fn a_name_is_found_in_either_form() {
    let project = Project::empty();
    project.write("m.mmd", "[*] --> é\né --> b : ü | go\n");
    project.mutrig(&["check", "m.mmd", "--fault", "e\u{301}"]).exits(1);
    for test in ["u\u{308}", "go"] {
        let args = ["coverage", "m.mmd", "--criterion", "states", "--test", test, "--json"];
        assert_eq!(project.mutrig(&args).exits(0).json()["covered"], 2);
    }
}
