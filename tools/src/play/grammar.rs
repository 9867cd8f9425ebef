//! How each command is written. `help`, completion and suggestions all come from this table.

use super::command::{
    Command, Command::*, Condition, Flow, MemoryPair, Occasion, OwnerName, StageCommand, Statement,
};
use super::flow::{MAX_DEPTH, MAX_STEPS, too_deep};
use super::parser::Parser;
use super::{PACES, USUAL_PACE};
use crate::facts::excerpt;
use crate::{Failure, Result, did_you_mean, level, words::Words};
use sayso_story::{Phase, Report as Player, Status};

/// How a command is written, what it does, and how to read what follows its opening keywords.
///
/// In the first, capitals such as `SPEAKER`, `CONCEPT` and `KEY=VALUE` tell the prompt what to
/// complete. Brackets mark what is optional, and `...` what may be repeated.
pub struct Form(pub &'static str, pub &'static str, fn(&mut Parser<'_>) -> Result<Command>);

pub const SUBJECTS: [(&str, &[Form]); 11] = [
    ("Speakers, and who hears", CAST),
    ("Facts and memory", KNOWLEDGE),
    ("Talk", TALK),
    ("Checking", CHECKING),
    ("Finding out why", WHY),
    ("Trying lines out", TRYING),
    ("Long runs", FLOW),
    ("Files", FILES),
    ("The session", SESSION),
    ("The story", STORY),
    ("Group behaviours", STAGE),
];

#[rustfmt::skip]
const CAST: &[Form] = &[
    Form("speaker NAME [as NAME] [KEY=VALUE...]", "Adds a speaker. With \"as\", rules know it by the second name", add_speaker),
    Form("speakers", "Lists the speakers", |_| Ok(ListSpeakers)),
    Form("remove SPEAKER", "Removes a speaker for good", |p| p.speaker().map(RemoveSpeaker)),
    Form("park SPEAKER", "Takes a speaker out of the game, keeping its memory", |p| Ok(SetParked(p.speaker()?, true))),
    Form("unpark SPEAKER", "Brings it back", |p| Ok(SetParked(p.speaker()?, false))),
    Form("stream out SPEAKER", "Saves a speaker alone, and removes it", |p| p.speaker().map(StreamOut)),
    Form("stream in NAME", "Brings it back", |p| p.word("a speaker's name").map(StreamIn)),
    Form("place SPEAKER PLACE|none", "Moves a speaker. Lines stay in their place", |p| {
        Ok(SetPlace(p.speaker()?, p.unless("none", |p| p.name("a place", Condition::Word))?))
    }),
    Form("position SPEAKER X Y [Z]", "Says where a speaker stands, or \"none\"", |p| {
        Ok(SetPosition(p.speaker()?, p.unless("none", point)?))
    }),
    Form("earshot reaches DISTANCE", "Sets how far lines carry. It must come first", |p| p.number("a distance").map(EarshotReaches)),
    Form("earshot SPEAKER SPEAKER yes|no|auto", "Decides whether two speakers hear each other", earshot),
    Form("known SPEAKER as NAME [to SPEAKER...]", "Sets what strangers, or those listed, call a speaker", known_as),
    Form("begin conversation NAME with SPEAKER... [in scene NAME]", "Begins a conversation that only its members hear", begin),
    Form("end conversation NAME [with SPEAKER]", "Ends the latest of that name", |p| {
        Ok(EndConversation { name: p.word("the conversation's name")?, member: p.after("with", Parser::speaker)? })
    }),
    Form("open scene NAME", "Opens a scene", |p| p.name("the scene's name", Condition::Word).map(OpenScene)),
    Form("close scene NAME", "Closes it, and ends its conversations", |p| p.name("the scene's name", Condition::Word).map(CloseScene)),
];

#[rustfmt::skip]
const KNOWLEDGE: &[Form] = &[
    Form("set OWNER KEY=VALUE...", "Sets facts of a speaker, of \"world\" or of \"region DB\"", |p| Ok(Set(p.owner()?, p.some(Parser::fact)?))),
    Form("unset OWNER KEY...", "Removes facts", |p| Ok(Unset(p.owner()?, p.some(|p| p.key(None))?))),
    Form("facts [OWNER]", "Lists facts", |p| p.optional(Parser::owner).map(ListFacts)),
    Form("remember OWNER KEY=VALUE... [for TIME]", "Writes to a speaker's or the world's memory", remember),
    Form("forget OWNER KEY...", "Removes keys from a memory", |p| {
        let owner = p.owner()?;
        Ok(Remember(owner.clone(), p.some(|p| forgotten(p, &owner))?, None))
    }),
    Form("memory [OWNER]", "Lists memory, with who wrote it and when it expires", |p| p.optional(Parser::owner).map(ListMemory)),
    Form("test TEST yes|no [for SPEAKER]", "Answers a test of the game's from now on", |p| {
        let test = p.name("the test's name", Condition::Test)?;
        Ok(AnswerTest { test, answer: p.yes_or_no()?, speaker: p.after("for", Parser::speaker)? })
    }),
];

#[rustfmt::skip]
const TALK: &[Form] = &[
    Form("say SPEAKER CONCEPT [KEY=VALUE...]", "Raises a concept on a speaker", |p| p.request().map(Say)),
    Form("wait [TIME]", "Lets time pass. With no time, until the talk is over", wait),
    Form("wait TIME..TIME", "Lets a random time in that range pass", wait),
    Form("stimulus CONCEPT [KEY=VALUE...] on SPEAKER...", "Lets those speakers notice something, and react", stimulus),
    Form("safe moment SPEAKER", "Lets a speaker give the reactions that it is holding", |p| p.speaker().map(SafeMoment)),
    Form("cut SPEAKER", "Cuts off the speaker's line", |p| p.speaker().map(Cut)),
    Form("finish SPEAKER", "Ends the speaker's line now, as if its audio had ended", |p| p.speaker().map(Finish)),
    Form("fail SPEAKER", "Reports that the line's audio could not be played", |p| p.speaker().map(Fail)),
    Form("no return SPEAKER", "Reports that the line has reached its point of no return", |p| p.speaker().map(NoReturn)),
    Form("limit voices to NUMBER|written [for CONCEPT|around SPEAKER]", "Limits how many lines play at once, in place of the scripts' limit", |p| {
        let limit = p.unless("written", |p| p.parsed(|word| word.parse().ok()).ok_or_else(|| p.unexpected("a whole number")))?;
        let concept = p.after("for", Parser::concept)?;
        let listener = if concept.is_none() { p.after("around", Parser::speaker)? } else { None };
        Ok(LimitVoices { limit, concept, listener })
    }),
    Form("abandon talk SPEAKER", "Gives up the interrupted talk around a speaker", |p| p.speaker().map(AbandonTalk)),
];

#[rustfmt::skip]
const CHECKING: &[Form] = &[
    Form(
        "expect SPEAKER|anyone [RULE|LINE] [saying TEXT] [cut off|finished] [heard by SPEAKER [as NAME]...]",
        "Checks the next line not yet checked",
        expect_line,
    ),
    Form("expect silence", "Checks that there is no such line", |p| p.finish().and_then(|()| expect(p, Condition::Silence))),
    Form("expect memory OWNER KEY=VALUE...", "Checks what is remembered, or its default", |p| {
        let owner = p.owner()?;
        p.some(|p| p.memory(|it| Condition::Remembers(owner.clone(), it))).and(Ok(CheckOff(0)))
    }),
    Form("expect fact OWNER KEY=VALUE...", "Checks what a query would see. KEY= means missing", |p| {
        let owner = p.owner()?;
        p.some(|p| p.pair(|it| Condition::Sees(owner.clone(), it))).and(Ok(CheckOff(0)))
    }),
    Form("skip", "Counts every line so far as checked", |_| Ok(CheckOff(usize::MAX))),
];

#[rustfmt::skip]
const WHY: &[Form] = &[
    Form("moments", "Numbers every query so far, followups included", |_| Ok(ListMoments)),
    Form("explain [MOMENT]", "Explains the last query, or the one with that number", |p| explain(p, None)),
    Form("explain SPEAKER CONCEPT [KEY=VALUE...]", "Explains what \"say\" would do, and changes nothing", |p| explain(p, None)),
    Form("why RULE [MOMENT]", "Says how a rule fared when its concept was last raised", why),
    Form("why RULE SPEAKER CONCEPT [KEY=VALUE...]", "Says how it would fare", why),
];

#[rustfmt::skip]
const TRYING: &[Form] = &[
    Form("find WORDS", "Lists the lines that have all these words in their text or id", |p| p.rest("a word").map(Find)),
    Form("audition LINE|RULE", "Shows a line, or a rule's lines, and changes nothing", |p| p.name("a line or a rule", Condition::RuleOrLine).map(Audition)),
    Form("unspend RULE|LINE", "Takes back its once and cooldown, and returns its lines to their rounds", |p| {
        p.name("a rule or a line", Condition::RuleOrLine).map(Unspend)
    }),
    Form("reset", "Forgets all that was said. Speakers and facts stay", |_| Ok(Reset)),
    Form("pace [NUMBER|off]", "Makes lines last as long as they take to say, at so many words a minute", |p| {
        let number = |p: &mut Parser<'_>| p.parsed(|word| word.parse().ok().filter(|it| PACES.contains(it)));
        let wanted = format!("a number of words a minute, from {} to {},", PACES.start(), PACES.end());
        p.unless("off", |p| if p.is_done() { Ok(USUAL_PACE) } else { number(p).ok_or_else(|| p.unexpected(&wanted)) }).map(Pace)
    }),
];

#[rustfmt::skip]
const FLOW: &[Form] = &[
    Form("include FILE", "Runs another play file", |p| p.rest("a file").map(Include)),
    Form("repeat NUMBER COMMAND|{", "Runs a command, or the lines up to a }, so many times", |p| {
        let times = p.parsed(|word| word.parse().ok().filter(|&times| times <= MAX_STEPS));
        let times = times.ok_or_else(|| p.unexpected(&format!("a whole number up to {MAX_STEPS}, or \"for\" and a time,")))?;
        p.keyword("times");
        Ok(Prefix(Flow::Times(times)))
    }),
    Form("repeat for TIME COMMAND|{", "The same, until that much time has passed", |p| Ok(Prefix(Flow::For(p.time()?)))),
    Form("chance PERCENT COMMAND|{", "Runs it that share of the time", |p| {
        let percent = p.parsed(|word| word.strip_suffix('%')?.parse().ok().filter(|it| (0.0..=100.0).contains(it)));
        percent.map(|it: f64| Prefix(Flow::Chance(it / 100.0))).ok_or_else(|| p.unexpected("a percentage, such as 30%,"))
    }),
    Form("one of {", "Runs one of the lines up to the }, picked at random", |p| {
        if p.is_at("{") { Ok(Prefix(Flow::OneOf)) } else { Err(p.unexpected("\"{\"")) }
    }),
    Form("wear [NUMBER]", "Lists the lines heard most, and how soon they came round again", |p| {
        p.optional(|p| p.parsed(|word| word.parse().ok()).ok_or_else(|| p.unexpected("a whole number"))).map(Wear)
    }),
];

#[rustfmt::skip]
const FILES: &[Form] = &[
    Form("mount FILE", "Mounts a database or a script beside the others", |p| p.rest("a file").map(Mount)),
    Form("unmount DB", "Unmounts one, by its name or its path", |p| p.rest("a database").map(Unmount)),
    Form("region DB in PLACE|all", "Makes a database's rules and facts apply only to those in one place", |p| {
        let region = p.name("a database", Condition::Database)?;
        p.one_of(&["in"], "\"in\"")?;
        Ok(SetRegionPlace(region, p.unless("all", |p| p.name("a place", Condition::Word))?))
    }),
    Form("reload", "Reads the mounted files again, keeping memory", |_| Ok(Reload)),
    Form("save FILE", "Saves all state, as a game does", |p| p.rest("a file").map(Save)),
    Form("load FILE", "Goes back to a save", |p| p.rest("a file").map(Load)),
];

#[rustfmt::skip]
const SESSION: &[Form] = &[
    Form("seed NUMBER", "Sets where chance comes from. It must come first", |p| {
        p.parsed(|word| word.parse().ok()).map(Seed).ok_or_else(|| p.unexpected("a whole number"))
    }),
    Form("capacity NAME=NUMBER...", "Sets how much room the runtime has. It must come first", |p| {
        p.some(|p| p.words.fact().and_then(|(name, size)| super::capacities::parse(&name, &size))).map(SetCapacities)
    }),
    Form("note TEXT", "Puts a heading in the transcript", |p| p.rest("the text").map(Note)),
    Form("help [COMMAND]", "Lists the commands", |p| p.optional(|p| p.rest("a command")).map(Help)),
    Form("quit", "Ends the session", |_| Ok(Quit)),
];

#[rustfmt::skip]
const STORY: &[Form] = &[
    Form("event CONCEPT [KEY=VALUE...] [by SPEAKER]", "Tells quests and performances of something that has happened", |p| {
        Ok(Event { concept: p.concept()?, facts: p.until(|p| p.is_at("by"), Parser::fact)?, by: p.after("by", Parser::speaker)? })
    }),
    Form("quests", "Lists the quests, and how each stands", |_| Ok(ListQuests)),
    Form("journal", "Lists the journal", |_| Ok(ListJournal)),
    Form("explain quest QUEST", "Says what a quest is waiting for", |p| p.name("a quest", Condition::Quest).map(ExplainQuest)),
    Form("expect quest QUEST[.POINT] STATUS", "Checks how a quest or a point stands", |p| {
        let path = p.name("a quest", Condition::QuestOrPoint)?;
        let status = p.one_of(&Status::NAMES, "a status, such as waiting, enabled, active or succeeded,")?;
        expect(p, Condition::Status(path, status))
    }),
    Form("expect journal [ID...]", "Checks that the journal is these entries, in order", |p| {
        p.all(|p| p.word("an entry's id")).and_then(|ids| expect(p, Condition::Journal(ids)))
    }),
    Form("director start SPEAKER... [in FILE]", "Paces a level for this team. With no file, a street of areas 0 to 100", |p| {
        Ok(StartDirector { team: p.speakers("in")?, level: p.after("in", |p| p.rest("a level's file"))? })
    }),
    Form("director move SPEAKER|all AREA", "Moves a player, or the team", |p| Ok(Report(players(p)?, Player::Moved(level::area(p)?)))),
    Form("director hurt SPEAKER|all DAMAGE", "Reports damage", |p| Ok(Report(players(p)?, Player::Hurt(p.number("the damage")?)))),
    Form("director down SPEAKER|all", "Reports an incapacitation", |p| Ok(Report(players(p)?, Player::Incapacitated))),
    Form("director kill SPEAKER|all DISTANCE", "Reports that an enemy died so far from a player", |p| {
        Ok(Report(players(p)?, Player::Kill(p.number("the distance")?)))
    }),
    Form("director engaged SPEAKER|all yes|no", "Reports whether enemies are attacking a player", |p| {
        Ok(Report(players(p)?, Player::Engaged(p.yes_or_no()?)))
    }),
    Form("director lure SPEAKER", "Sends a mob at a player", |p| Ok(Report(players(p)?, Player::Lured))),
    Form("director sees [AREA...]", "Says which areas the team can see", |p| {
        p.need(Condition::DirectorRuns);
        p.all(|p| level::area(p)).map(InSight)
    }),
    Form("director clear", "Reports that every enemy is dead", |_| Ok(ClearEnemies)),
    Form("director status", "Shows the phase, the progress and each player's intensity", |_| Ok(DirectorStatus)),
    Form("director stop", "Stops the director", |_| Ok(StopDirector)),
    Form("expect phase PHASE", "Checks the director's phase", |p| {
        let phase = p.one_of(&Phase::ALL.map(Phase::name), "BuildUp, SustainPeak, PeakFade or Relax")?;
        expect(p, Condition::Phase(phase))
    }),
];

#[rustfmt::skip]
const STAGE: &[Form] = &[
    Form("perform STRATEGY with SPEAKER...", "Begins a strategy, with a speaker for each of its roles", |p| {
        let strategy = p.word("a strategy")?;
        p.require("with")?;
        Ok(OnStage(StageCommand::Perform { strategy, cast: p.speakers("with")? }))
    }),
    Form("done SPEAKER [ACTION]", "Reports that an action of the game's is over", |p| {
        Ok(OnStage(StageCommand::Done { speaker: p.speaker()?, action: p.optional(|p| p.word("an action"))? }))
    }),
    Form("leave SPEAKER", "Takes a speaker out of its performance", |p| p.speaker().map(StageCommand::Leave).map(OnStage)),
    Form("stop STRATEGY", "Ends its performances where they stand", |p| p.word("a strategy").map(StageCommand::Stop).map(OnStage)),
    Form("tracks [STRATEGY]", "Says what each block and action is doing or waiting for", |p| {
        p.optional(|p| p.word("a strategy")).map(StageCommand::ListTracks).map(OnStage)
    }),
    Form("choices", "Says why each block and branch last took the behaviour that it did", |_| Ok(OnStage(StageCommand::ListChoices))),
    Form("expect action SPEAKER ACTION|none", "Checks a clip, an action or a concept that is under way", |p| {
        Ok(OnStage(StageCommand::ExpectAction { speaker: p.speaker()?, action: p.unless("none", |p| p.word("an action"))? }))
    }),
    Form("expect behaviours [NAME...]", "Checks that those under way are these: the blocks', then the branches'", |p| {
        p.all(|p| p.word("a behaviour")).map(StageCommand::ExpectBehaviours).map(OnStage)
    }),
];

impl Form {
    /// The lower-case words that it starts with.
    fn opening(&self) -> &'static str {
        self.0.split(|c: char| c != ' ' && !c.is_ascii_lowercase()).next().unwrap_or("").trim_end()
    }
}

fn first_word(text: &str) -> &str {
    text.split(' ').next().unwrap_or(text)
}

pub fn forms() -> impl Iterator<Item = &'static Form> {
    SUBJECTS.iter().flat_map(|(_, forms)| *forms)
}

/// The forms that start with the first word of `name`.
pub fn forms_of(name: &str) -> Vec<&'static Form> {
    forms().filter(|form| first_word(form.0).eq_ignore_ascii_case(first_word(name))).collect()
}

pub fn no_such_command(name: &str) -> Failure {
    let hint = did_you_mean(name, forms().map(|form| first_word(form.0)));
    let hint = if hint.is_empty() { "; \"help\" lists them" } else { &hint };
    Failure::new(format_args!("no command is called \"{}\"{hint}", excerpt(name)))
}

/// Reads one line, unless it is blank or a comment. `is_speaker` settles the one ambiguity: in
/// `expect quest Barks`, a speaker who is called "quest" comes first.
pub fn parse(line: &str, is_speaker: impl Fn(&str) -> bool) -> Option<Statement> {
    let mut p = Parser { words: Words::new(line), conditions: Vec::new() };
    let (mut flows, mut start) = (Vec::new(), 0);
    let mut command = (!p.is_done()).then(|| read_command(&mut p, &is_speaker))?;
    while let Ok(Prefix(flow)) = command {
        flows.push(flow);
        start = p.position();
        command = match flows.len() {
            MAX_DEPTH => Err(too_deep()),
            _ if p.is_done() || p.is_at("}") => Err(p.unexpected("a command or a {")),
            _ => read_command(&mut p, &is_speaker),
        };
    }
    let command = command.and_then(|it| p.finish().and(Ok(it))).map_err(|why| why.to_string());
    Some(Statement { command, flows, start, span: p.span(), conditions: p.conditions })
}

fn read_command(p: &mut Parser<'_>, is_speaker: impl Fn(&str) -> bool) -> Result<Command> {
    if p.keyword("}") {
        Ok(CloseBlock)
    } else if p.keyword("{") {
        let crowded = || {
            Failure::new(
                "a { ends its line; put the commands below it, or for one command leave it out",
            )
        };
        p.finish().map(|()| OpenBlock).map_err(|_| crowded())
    } else {
        find_form(p, is_speaker)?.2(p)
    }
}

/// Takes a command's opening keywords.
fn find_form(p: &mut Parser<'_>, is_speaker: impl Fn(&str) -> bool) -> Result<&'static Form> {
    if p.keyword("director") {
        let verbs =
            || STORY.iter().filter_map(|it| Some((it.opening().strip_prefix("director ")?, it)));
        let form = verbs().find_map(|(verb, form)| p.keyword(verb).then_some(form));
        let names = || Vec::from_iter(verbs().map(|(verb, _)| verb)).join(", ");
        return form.ok_or_else(|| p.unexpected(&format!("one of {}", names())));
    }
    let is_hidden = |form: &Form| {
        let second_word = form.opening().split_once(' ').map(|(_, word)| word);
        STORY.iter().chain(STAGE).any(|it| it.0 == form.0) && second_word.is_some_and(&is_speaker)
    };
    // Of `expect silence` and `expect SPEAKER`, the longer opening is meant.
    let fitting = forms().filter(|form| p.is_at(form.opening()) && !is_hidden(form));
    if let Some(form) = fitting.max_by_key(|form| form.opening().len()) {
        p.keyword(form.opening());
        return Ok(form);
    }
    let name = p.word("a command")?;
    let ways: Vec<_> = forms_of(&name).iter().map(|form| form.0).collect();
    if ways.is_empty() || name.contains(' ') {
        return Err(no_such_command(&name));
    }
    Err(Failure::new(format_args!("write it as: {}", ways.join(", or: "))))
}

fn add_speaker(p: &mut Parser<'_>) -> Result<Command> {
    let keywords = ["world", "region", "anyone", "nobody", "silence", "memory", "fact"];
    if let Some(word) = keywords.into_iter().find(|word| p.keyword(word)) {
        return Err(Failure::new(format_args!("to call a speaker \"{word}\", put it in quotes")));
    }
    let label = p.name("the speaker's name", Condition::NewSpeaker)?;
    let name = p.after("as", |p| p.word("a name"))?.unwrap_or_else(|| label.clone());
    p.need(Condition::Word(name.clone()));
    Ok(AddSpeaker { label, name, facts: p.all(Parser::fact)? })
}

fn wait(p: &mut Parser<'_>) -> Result<Command> {
    match p.times()? {
        Some((low, high)) => Ok(WaitBetween(low, high)),
        None => p.optional(|p| p.time()).map(Wait),
    }
}

fn point(p: &mut Parser<'_>) -> Result<[f32; 3]> {
    let (x, y) = (p.number("a number")?, p.number("a second number")?);
    Ok([x, y, p.optional(|p| p.number("a number"))?.unwrap_or(0.0)])
}

fn earshot(p: &mut Parser<'_>) -> Result<Command> {
    if p.words.clone().number("").is_ok() {
        return Err(Failure::new("write it as: earshot reaches DISTANCE"));
    }
    Ok(SetEarshot(p.speaker()?, p.speaker()?, p.unless("auto", |p| p.yes_or_no())?))
}

fn known_as(p: &mut Parser<'_>) -> Result<Command> {
    let speaker = p.speaker()?;
    p.require("as")?;
    let (name, to) = (p.word("a name")?, p.after("to", |p| p.speakers("to"))?);
    Ok(KnownAs { speaker, name, to: to.unwrap_or_default() })
}

fn begin(p: &mut Parser<'_>) -> Result<Command> {
    let name = p.name("the conversation's name", Condition::Word)?;
    p.require("with")?;
    let members = p.speakers("in scene")?;
    let scene = p.after("in scene", |p| p.name("a scene", Condition::Word))?;
    Ok(BeginConversation { name, members, scene })
}

fn remember(p: &mut Parser<'_>) -> Result<Command> {
    let owner = p.owner()?;
    let pair = |p: &mut Parser<'_>| p.memory(|it| Condition::Memory(owner.clone(), it));
    let facts = [vec![pair(p)?], p.until(|p| !p.is_memory(), pair)?].concat();
    Ok(Remember(owner, facts, p.after("for", |p| p.time())?))
}

/// `KEY` or `KEY for WHOM`, with no value.
fn forgotten(p: &mut Parser<'_>, owner: &OwnerName) -> Result<MemoryPair> {
    let key = p.key(Some(owner))?;
    // At the end of the line, "for" is a key.
    let mut ahead = p.words.clone();
    let has_index = ahead.keyword("for") && !ahead.is_done() && p.keyword("for");
    let index = has_index.then(|| p.word("a speaker or a value")).transpose()?;
    Ok(MemoryPair { key, index, value: String::new() })
}

fn stimulus(p: &mut Parser<'_>) -> Result<Command> {
    let (concept, before) = (p.concept()?, p.until(|p| !p.is_fact(), Parser::fact)?);
    p.require("on")?;
    let on = p.speakers("on")?;
    Ok(Stimulus { concept, on, facts: [before, p.all(Parser::fact)?].concat() })
}

fn expect(p: &mut Parser<'_>, condition: Condition) -> Result<Command> {
    p.need(condition);
    Ok(CheckOff(0))
}

fn ends_a_list(p: &Parser<'_>) -> bool {
    p.is_done() || ["saying", "cut off", "finished", "heard by"].iter().any(|it| p.is_at(it))
}

fn expect_line(p: &mut Parser<'_>) -> Result<Command> {
    let speaker = p.unless("anyone", |p| p.name("a speaker", Condition::PastSpeaker))?;
    let names = (!ends_a_list(p)).then(|| p.word("a rule or a line")).transpose()?;
    p.need(Condition::NextLine { speaker, names });
    while !p.is_done() {
        let clause = if p.keyword("cut off") {
            Condition::CutOff
        } else if p.keyword("finished") {
            Condition::Finished
        } else if p.keyword("saying") {
            Condition::Saying(p.word("the text")?)
        } else if p.keyword("heard by") {
            Condition::HeardBy(p.unless("nobody", listeners)?.unwrap_or_default())
        } else {
            return Err(p.unexpected("\"saying\", \"cut off\", \"finished\" or \"heard by\""));
        };
        p.need(clause);
    }
    Ok(CheckOff(1))
}

fn listeners(p: &mut Parser<'_>) -> Result<Vec<(String, Option<String>)>> {
    let mut listeners = Vec::new();
    while listeners.is_empty() || p.keyword("and") || !ends_a_list(p) {
        let listener = p.name("a speaker", Condition::PastSpeaker)?;
        listeners.push((listener, p.after("as", |p| p.word("a name"))?));
    }
    Ok(listeners)
}

fn why(p: &mut Parser<'_>) -> Result<Command> {
    let rule = p.name("a rule or a line", Condition::RuleOrLine)?;
    explain(p, Some(rule))
}

fn explain(p: &mut Parser<'_>, rule: Option<String>) -> Result<Command> {
    let query = match p.parsed(|word| word.parse().ok()) {
        Some(number) => Occasion::Numbered(number),
        None => p.optional(Parser::request)?.map_or(Occasion::Last, Occasion::Preview),
    };
    Ok(Explain { rule, query })
}

/// One player, or `all`.
fn players(p: &mut Parser<'_>) -> Result<Option<String>> {
    p.need(Condition::DirectorRuns);
    p.unless("all", |p| p.name("a speaker", Condition::Player))
}
