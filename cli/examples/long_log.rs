//! Writes `world.say` and `world.saylog` into a folder, for the inspector's benchmark: ten hours of
//! a world of 3,000 speakers and 4,000 rules, at 60 frames and about 5 requests a second.

use sayso::{Config, Fact, Owner, Request, Runtime, SECOND};
use std::fmt::Write as _;
use std::io::{BufWriter, Write as _};
use std::{error::Error, fs, path::PathBuf};

const HOURS: u64 = 10;
const FRAMES_A_SECOND: u64 = 60;
const SPEAKERS: u64 = 3000;
const CONCEPTS: u64 = 200;
const RULES_EACH: u64 = 20;
const ROLES: [&str; 5] = ["guard", "smith", "child", "sailor", "monk"];

fn script() -> Result<String, std::fmt::Error> {
    let mut text = String::from("memory talks default 0\n");
    for concept in 0..CONCEPTS {
        let policy = ["wait 4", "drop", "interrupt"][concept as usize % 3];
        writeln!(text, "concept Topic{concept} {{ when busy {policy} }}")?;
        for rule in 0..RULES_EACH {
            let (name, role) = (format!("{concept}_{rule}"), ROLES[rule as usize % ROLES.len()]);
            writeln!(text, "rule Rule{name} {{\n concept Topic{concept}")?;
            writeln!(text, " criteria who={role} mood>{} hour>={}", 20 + 3 * rule, rule / 2)?;
            writeln!(text, " line a{name} \"The {role} has a word about topic {concept}.\"")?;
            let followup = format!("then any Topic{}", (concept + 1) % CONCEPTS);
            let followup = if rule % 4 == 0 { &followup } else { "" };
            writeln!(text, " line b{name} \"And that is remark {rule}.\" {followup}")?;
            writeln!(text, " remember talks+=1\n}}")?;
        }
    }
    Ok(text)
}

fn main() -> Result<(), Box<dyn Error>> {
    let folder = PathBuf::from(std::env::args_os().nth(1).ok_or("name a folder")?);
    fs::write(folder.join("world.say"), script()?)?;
    let compiled = sayso_compiler::compile_file(folder.join("world.say"), &Default::default());
    let mut config = Config::default();
    (config.speakers, config.speaker_facts, config.speaker_memory) = (SPEAKERS as u32, 8, 8);
    config.used_lines = (2 * CONCEPTS * RULES_EACH) as u32;
    let mut runtime = Runtime::new(config)?;
    runtime.mount(compiled.database().ok_or("the script has errors")?)?;
    let mut log = BufWriter::new(fs::File::create(folder.join("world.saylog"))?);
    runtime
        .start_recording(Box::new(move |bytes| log.write_all(bytes).expect("writing the log")))?;

    let (mood, hour, mut speakers) = (runtime.key("mood")?, runtime.key("hour")?, Vec::new());
    for id in 0..SPEAKERS {
        let name = runtime.word(ROLES[id as usize % ROLES.len()])?;
        let (speaker, place) =
            (runtime.add_speaker(id, name)?, runtime.word(&format!("street{}", id / 8))?);
        runtime.set_place(speaker, Some(place))?;
        speakers.push(speaker);
    }
    let mut rng = sayso_story::Rng::new(0, "long log", "");
    for frame in 0..HOURS * 3600 * FRAMES_A_SECOND {
        if frame % 3600 == 0 {
            runtime.set_facts(Owner::World, &[Fact::new(hour, (frame / 3600 % 24) as f32)])?;
        }
        if rng.below(12) == 0 {
            // Half of all talk is among the player's party, who come first.
            let among = [8, SPEAKERS][rng.below(2) as usize];
            let speaker = speakers[rng.below(among) as usize];
            runtime.set_facts(speaker, &[Fact::new(mood, rng.below(100) as f32)])?;
            let among = 1 + rng.below(CONCEPTS);
            let concept = runtime.word(&format!("Topic{}", rng.below(among)))?;
            runtime.raise(&Request::new(speaker, concept))?;
        }
        runtime.advance(SECOND.div_ceil(FRAMES_A_SECOND))?;
        while runtime.poll().is_some() {}
    }
    runtime.stop_recording();
    Ok(())
}
