//! Files that releases wrote, and what they made of them. Neither is ever made again.

use crate::manual::copy_of;
use crate::support::{Folder, repository};
use sayso::language::{Languages, Pack, Subject, Text};
use sayso::{AlignedBytes, Database, Fact, Request, Runtime, Simd};
use std::collections::{BTreeMap, BTreeSet};

fn fixtures(name: &str) -> Folder {
    copy_of(&repository().join("cli/tests/fixtures/format-1").join(name))
}

fn text(folder: &Folder, name: &str) -> String {
    String::from_utf8(folder.read(name)).unwrap()
}

#[track_caller]
fn assert_same_lines(found: &str, frozen: &str, what: &str) {
    for (number, (found, frozen)) in (1..).zip(found.lines().zip(frozen.lines())) {
        assert_eq!(found, frozen, "{what}, line {number}");
    }
    assert_eq!(found.lines().count(), frozen.lines().count(), "{what}");
}

#[test]
fn the_frozen_database_and_its_sources_give_the_frozen_answers_at_every_simd_level() {
    let folder = fixtures("matching");
    folder.run("build barge.say -o rebuilt.saydb").ok();
    for level in Simd::ALL.iter().filter(|level| level.is_available()) {
        for database in ["barge.saydb", "rebuilt.saydb"] {
            let query =
                format!("query {database} --file queries.tsv --ties --simd {}", level.name());
            assert_same_lines(&folder.run(&query).ok(), &text(&folder, "answers.tsv"), &query);
        }
    }
}

#[test]
fn every_frozen_rule_wins_some_frozen_query() {
    let folder = fixtures("matching");
    let answers = text(&folder, "answers.tsv");
    let winners: BTreeSet<_> = answers.split(['\t', ',', '\n']).collect();
    let sources = (text(&folder, "barge.say") + &text(&folder, "locks.txt")).to_lowercase();
    let rules = sources.lines().filter_map(|line| line.strip_prefix("rule ")?.split(' ').next());
    assert_eq!(rules.filter(|rule| winners.contains(rule)).count(), 562);
    assert_eq!(folder.run("info barge.saydb --format json").json()[0]["counts"]["rules"], 562);
}

/// The rows, nodes and entries of a format-1 file, as 32-bit numbers. They are found without the
/// kernel, so that this says what the file holds whatever becomes of the kernel's types.
fn index_tables(file: &[u8]) -> [Vec<u32>; 3] {
    let number = |at: usize| u32::from_le_bytes(file[at..at + 4].try_into().unwrap());
    let mut directory = (0..number(12) as usize).map(|nth| 32 + 16 * nth);
    let entry = directory.find(|&at| &file[at..at + 4] == b"INDX").unwrap();
    // The section ends with a relative pointer and a length for each of its four tables.
    let root = (number(entry + 8) + number(entry + 12)) as usize - 4 * 8;
    [root, root + 8, root + 16].map(|at| {
        let start = at.wrapping_add_signed(number(at) as i32 as isize);
        (0..number(at + 4) as usize).map(|nth| number(start + 4 * nth)).collect()
    })
}

#[test]
fn the_frozen_database_holds_every_kind_of_node_row_and_entry() {
    const TOP_BIT: u32 = 1 << 31;
    const BLOCK: u8 = 0;
    const DIRECT: u8 = 1;
    const HASHED: u8 = 2;
    let folder = fixtures("matching");
    let [rows, nodes, entries] = index_tables(&folder.read("barge.saydb"));
    let (rows, nodes, entries) =
        (rows.as_chunks::<28>().0, nodes.as_chunks::<5>().0, entries.as_chunks::<2>().0);
    let kind_of = |node: &[u32; 5]| node[4].to_le_bytes()[3];

    let mut kinds = BTreeMap::<&str, bool>::new();
    let mut note = |kind, is_here: bool| *kinds.entry(kind).or_default() |= is_here;
    let mut row_owners = BTreeMap::new();
    for node in &nodes[1..] {
        if kind_of(node) != BLOCK {
            let ([_, table, size, _, _], on_reading) = (*node, node[4].to_le_bytes()[2] != 0);
            let branches = &nodes[table as usize..][..size as usize];
            note("direct split", kind_of(node) == DIRECT);
            note("hashed split", kind_of(node) == HASHED && !on_reading);
            note("hashed split on a reading", kind_of(node) == HASHED && on_reading);
            note("direct split below a split", branches.iter().any(|it| kind_of(it) == DIRECT));
            note("hashed split below a split", branches.iter().any(|it| kind_of(it) == HASHED));
            continue;
        }
        let [_, next, first_row, first_entry, counts] = node.map(|number| number as usize);
        let [pairs, mixed, count, _] = (counts as u32).to_le_bytes().map(usize::from);
        let (uniform, mixed) = rows[first_row..][..2 * pairs + mixed].split_at(2 * pairs);
        let masks = |row: &[u32; 28]| row[20..].to_vec();
        let tests_a_reading = |row: &[u32; 28]| masks(row).iter().any(|&mask| mask > TOP_BIT);
        let tests_a_value = |row: &[u32; 28]| masks(row).iter().any(|it| (1..TOP_BIT).contains(it));
        // A row holds the first value that passes and the span, each with its top bit flipped.
        let wraps = |row: &[u32; 28]| {
            (0..8).any(|lane| {
                (row[4 + lane] ^ TOP_BIT).checked_add(row[12 + lane] ^ TOP_BIT).is_none()
            })
        };
        let own = &entries[first_entry..][..count];
        note("full block in a chain", count == 31 && next != 0);
        note("last block", count > 0 && next == 0);
        note("uniform pair", uniform.iter().any(tests_a_value));
        note("uniform pair on a reading", uniform.iter().any(tests_a_reading));
        note("several mixed rows", mixed.len() > 1);
        note(
            "row of values and readings",
            mixed.iter().any(|it| tests_a_value(it) && tests_a_reading(it)),
        );
        note("row with no tests", count > 0 && mixed.iter().any(|row| masks(row) == [0; 8]));
        note("interval that wraps around", mixed.iter().any(wraps));
        note(
            "test that entries share",
            mixed.iter().flat_map(masks).any(|it| (it & !TOP_BIT).count_ones() > 1),
        );
        note(
            "rows that blocks share",
            *row_owners.entry(first_row).or_insert(first_entry) != first_entry,
        );
        note("judged entry", own.iter().any(|&[rule, score]| rule >= TOP_BIT && score < u32::MAX));
        note("entry with no limit to its score", own.iter().any(|&[_, score]| score == u32::MAX));
        let rules: BTreeSet<_> = own.iter().map(|&[rule, _]| rule).collect();
        note("rule with several entries", rules.len() < count);
    }
    kinds.retain(|_, is_here| !*is_here);
    assert!(kinds.is_empty(), "it lacks {:?}", kinds.keys());

    // This rule tests a key that the query leaves to its default.
    assert_eq!(folder.run("query barge.saydb concept=CastOff --ties").ok(), "2\tfirsttrip\n");
}

/// What a play file's run says and does. Notices are left out, since their wording may improve.
fn heard(folder: &Folder, play: &str) -> String {
    const TYPES: [&str; 7] = ["line", "stopped", "journal", "change", "phase", "spawn", "despawn"];
    const FIELDS: &str =
        "time type speaker line reason entry quest point status phase kind count area";
    let output = folder.run(&format!("play --file {play} --format json")).ok();
    let objects = output.lines().map(|line| line.parse::<serde_json::Value>().unwrap());
    let rows = objects.filter(|it| TYPES.contains(&it["type"].as_str().unwrap())).map(|object| {
        let values = FIELDS.split(' ').map(|field| &object[field]).filter(|value| !value.is_null());
        values.map(|value| value.to_string().replace('"', "")).collect::<Vec<_>>().join(" ") + "\n"
    });
    rows.collect()
}

#[track_caller]
fn assert_plays_as_frozen(folder: &Folder, name: &str) {
    let frozen = text(folder, &format!("{name}.heard"));
    assert_same_lines(&heard(folder, &format!("{name}.play")), &frozen, name);
}

#[test]
fn the_frozen_log_replays_exactly() {
    let report = fixtures("session").run("replay ferry.saylog ferry.saydb reeds.saydb").ok();
    assert_eq!(report.lines().last(), Some("Replayed 549 lines exactly, over 6437.5 s."));
}

#[test]
fn the_frozen_save_goes_on_with_the_frozen_lines() {
    assert_plays_as_frozen(&fixtures("session"), "after");
}

#[test]
fn the_frozen_sources_calls_and_seed_give_the_frozen_lines_across_a_new_save() {
    let folder = fixtures("session");
    folder.run("build ferry.say -o ferry.saydb").ok();
    folder.run("build reeds.say --base ferry.saydb -o reeds.saydb").ok();
    std::fs::remove_file(folder.path("ferry.saysave")).unwrap();
    assert_plays_as_frozen(&folder, "before");
    assert_plays_as_frozen(&folder, "after");
}

fn second_release() -> Folder {
    copy_of(&repository().join("cli/tests/fixtures/release-2"))
}

#[test]
fn frozen_extensions_voice_limits_and_dialects_give_the_frozen_lines_as_do_their_sources() {
    let folder = second_release();
    for (name, source) in [
        ("quay", "quay.say"),
        ("dock", "dock.txt --dialect mapbase"),
        ("alarm", "alarm.txt --dialect source2"),
    ] {
        assert_plays_as_frozen(&folder, name);
        folder.run(&format!("build {source} -o {name}.saydb")).ok();
        assert_plays_as_frozen(&folder, name);
    }
}

#[test]
fn the_frozen_project_is_read_with_every_setting_and_its_records_still_serve() {
    let folder = copy_of(&repository().join("cli/tests/fixtures/release-2/project"));
    std::fs::remove_file(folder.path("main.say")).unwrap();
    let run = |arguments| {
        let run = folder.run(arguments);
        assert_eq!(run.status, 0, "{arguments}: {}{}", run.out, run.err);
        run.out
    };
    let built = run("build");
    for made in [
        "main.saydb: 4 rules",
        "marsh.saydb: 1 rule",
        "pier.saydb: 1 rule",
        "main.en-XA.saylang",
        "main.fr.saylang",
        "pier.fr.saylang",
    ] {
        assert!(built.contains(made) && folder.path("out/main.saydb").exists(), "{built}");
    }
    assert_eq!(run("query concept=Greet mood=glad voice=guard"), "Hi (score 6): hi \"Hello.\"\n");
    assert!(run("query concept=Moor").contains("Tie her up."));
    folder.write("a.play", "audition Toast");
    let toast = run("play out/main.saydb a.play --format json");
    assert!(toast.contains("Ура!") && toast.contains("\"duration\":0.03"), "{toast}");

    assert_eq!(run("check"), "no findings; 13 in the baseline\n");
    assert!(!run("export call-sheets --since session.csv").contains("Hello."));
    folder.write("game/main.say", text(&folder, "game/main.say").replace("Halt.", "Stop."));
    assert_eq!(run("export call-sheets --since session.csv").matches("reworded,Halt.").count(), 2);
}

#[test]
fn the_frozen_pack_has_every_kind_of_entry_and_step() {
    let (folder, mut languages) = (second_release(), Languages::default());
    languages.mount(Pack::open(folder.read("quay.ru.saylang")).unwrap()).unwrap();
    languages.set_subtitles("ru").and(languages.set_voice("ru")).unwrap();
    let mut runtime = Runtime::new(Default::default()).unwrap();
    runtime
        .mount(Database::open(AlignedBytes::from(&folder.read("quay.saydb")[..])).unwrap())
        .unwrap();
    let [name, female] = ["odo", "female"].map(|it| runtime.word(it).unwrap());
    let [speaker, listener] = [1, 2].map(|id| runtime.add_speaker(id, name).unwrap());
    let [gender, coin, debt] = ["gender", "coin", "debt"].map(|it| runtime.key(it).unwrap());
    runtime.set_facts(listener, &[Fact::new(gender, female)]).unwrap();

    let mut say = |concept, number: f32| {
        let (concept, facts) =
            (runtime.word(concept).unwrap(), [Fact::new(coin, number), Fact::new(debt, number)]);
        runtime.advance(9 * sayso::SECOND).unwrap();
        runtime.raise(&Request::new(speaker, concept).with(&facts)).unwrap();
        let cue = runtime.current_line(speaker).unwrap();
        languages.text(cue.unwrap()).display(&runtime, cue, None).to_string()
    };
    let debts = [0.0, 21.0, 3.0, 11.0].map(|number| say("Pay", number).replace("Я должен ", ""));
    assert_eq!(debts, ["ничего.", "21 монету.", "3 монеты.", "11 монет."]);
    assert_eq!([say("Bell", 0.0), say("Hum", 0.0)], ["Звон!", "Hm hm."]);

    let line = |id| runtime.lines().find(|line| line.name() == id).unwrap();
    let [pity, alarm] = ["pity", "alarm"].map(|id| languages.voice(line(id)).unwrap());
    let shown = |text: Text<'_>| {
        [speaker, listener].map(|it| text.display(&runtime, None, Some(it)).to_string())
    };
    assert_eq!(shown(languages.line_text(line("pity"))), ["Ты болен.", "Ты больна."]);
    assert_eq!(shown(pity.audio.unwrap()), ["ru/m.wav", "ru/f.wav"]);
    assert_eq!((alarm.duration, alarm.point_of_no_return), (Some(1_500_000), Some(0.4)));
    let subjects = [
        Subject::Name("Teller"),
        Subject::Quest { name: "Toll", title: "Pay the toll" },
        Subject::Journal { id: "paid", text: "I paid." },
    ];
    let strings = subjects.map(|it| languages.string(it).and_then(Text::as_str).unwrap());
    assert_eq!(strings, ["Рассказчик", "Пошлина", "Уплачено."]);
}
