//! Beats, followups and actions that name a speaker who seems not to exist.

use super::typo::is_slip;
use super::{Context, Findings, and_others, quoted};
use crate::model::{Derivation, Language, Line, Place, Target, Voices, fold_word};
use crate::suggest::Suggester;
use crate::survey::RuleId;
use ahash::{AHashMap, AHashSet};
use std::borrow::Cow;
use std::collections::BTreeMap;

/// A name that is written this often is taken to be meant, however near it is to another.
const COMMON: usize = 3;

/// What writers put for a target's keyword.
const TARGETS: [(&str, &[&str]); 4] = [
    ("any", &["anyone", "anybody", "someone", "somebody"]),
    ("all", &["everyone", "everybody", "others"]),
    ("self", &["me", "myself", "speaker", "slef", "sefl"]),
    ("from", &["asker", "form"]),
];

/// One place where a speaker is named.
struct Mention<'m> {
    name: &'m str,
    at: Place,
    rule: RuleId,
    role: Role<'m>,
}

enum Role<'m> {
    Speaks(&'m Line),
    IsAskedFor(&'m str),
    InAction,
    /// In this derived key.
    InKey(&'m str),
}

impl<'m> Mention<'m> {
    /// The start of the id of the line that it speaks: `bo` for `bo_hurt_01`.
    fn namesake(&self) -> Option<&'m str> {
        let Role::Speaks(line) = self.role else { return None };
        Some(line.name.split_once(['_', '.', '-'])?.0)
    }
}

pub fn check(context: &Context<'_>, findings: &mut Findings<'_>) {
    if context.may_lack_parts {
        return;
    }
    let mentions = mentions(context);
    let cast = Cast::new(context, &mentions);
    let reported: AHashSet<_> =
        findings.subjects(&["wrong-respondent"]).iter().map(|it| it.to_ascii_lowercase()).collect();
    for (_, mentions) in mentions.iter().filter(|(name, _)| !cast.names.contains_key(*name)) {
        let is_reported = |it: &&Mention<'_>| {
            matches!(it.role, Role::IsAskedFor(concept)
                if reported.contains(&format!("{} {}", it.name, quoted(concept)).to_ascii_lowercase()))
        };
        let Some(first) = mentions.iter().find(|it| !is_reported(it)) else { continue };
        let Some(help) = cast.doubt(context, first, mentions.len()) else { continue };
        let (name, rule) = (quoted(first.name), quoted(&context.model.rules[first.rule].name));
        let harm = match first.role {
            Role::Speaks(line) => {
                format!("the beat of rule {rule} ends before its line {}", quoted(&line.name))
            }
            Role::IsAskedFor(concept) => format!("rule {rule} asks nobody for {}", quoted(concept)),
            Role::InKey(key) => format!("{} in rule {rule} is about nobody", quoted(key)),
            Role::InAction => format!("this action of rule {rule} leaves them out"),
        };
        let others = and_others(mentions.len(), "place");
        let message = format!("no speaker seems to be called {name}, so {harm}{others}");
        let finding =
            findings.add("unknown-speaker", context.place_of(first.name, first.at), message);
        finding.about(first.name).rule(first.rule).help(help);
    }
    unknown_listeners(context, &cast, findings);
}

/// A player may well have no rules, so without a list of speakers only a near miss is doubted.
fn unknown_listeners(context: &Context<'_>, cast: &Cast<'_>, findings: &mut Findings<'_>) {
    for limit in &context.model.voice_limits {
        let Voices::Around(name) = &limit.voices else { continue };
        let meant =
            cast.suggester.nearest(name).filter(|meant| cast.is_whole || is_slip(name, meant));
        if !cast.names.contains_key(&fold_word(name)) && (cast.is_whole || meant.is_some()) {
            let message =
                format!("no speaker seems to be called {}, so this limits nothing", quoted(name));
            findings.add("unknown-speaker", limit.at, message).about(name).suggest(meant);
        }
    }
}

/// By folded name.
type Mentions<'m> = BTreeMap<Cow<'m, str>, Vec<Mention<'m>>>;

fn mentions<'m>(context: &Context<'m>) -> Mentions<'m> {
    let mut all = Mentions::new();
    let mut add = |target: &'m Target, at, rule, role| {
        if let Target::Named(name) = target {
            all.entry(fold_word(name)).or_default().push(Mention { name, at, rule, role });
        }
    };
    for (id, rule) in context.rules() {
        let beat = rule.groups.first().filter(|_| rule.beat.is_some());
        for line in beat.into_iter().flat_map(|&group| &context.model.groups[group].lines) {
            line.options.by.iter().for_each(|by| add(by, line.at, id, Role::Speaks(line)));
        }
        for action in &rule.actions {
            action.targets().iter().for_each(|whom| add(whom, action.at, id, Role::InAction));
        }
    }
    let model = context.model;
    for (criterion, uses) in model.criteria.iter().zip(&context.survey.criterion_uses) {
        let Some(rule) = uses.first_rule.filter(|_| !criterion.imported) else { continue };
        for key in criterion.test.keys() {
            // What follows "for" may be any word, such as a squad's name.
            if let Some(Derivation::Hears(whom) | Derivation::Fact { owner: Some(whom), .. }) =
                model.derivation(key)
            {
                add(whom, criterion.at, rule, Role::InKey(key));
            }
        }
    }
    for issued in context.survey.followups() {
        let followup = issued.followup;
        add(&followup.target, followup.at, issued.rule, Role::IsAskedFor(&followup.concept));
    }
    all
}

/// The speakers who surely exist.
struct Cast<'m> {
    /// By folded name.
    names: AHashMap<Cow<'m, str>, &'m str>,
    /// By their lower case in any alphabet.
    twins: AHashMap<String, &'m str>,
    suggester: Suggester<'m>,
    /// The other names that are written more than once.
    repeated: Suggester<'m>,
    /// The schema lists them all.
    is_whole: bool,
}

impl<'m> Cast<'m> {
    fn new(context: &Context<'m>, mentions: &Mentions<'m>) -> Self {
        let usage = &context.usage;
        let mut known: Vec<_> = context.listed_words("who").map(|(name, _)| name).collect();
        let is_whole = !known.is_empty();
        if !is_whole {
            let keys = ["who", "from", "subject"].into_iter().filter_map(|key| usage.key_id(key));
            known.extend(keys.flat_map(|key| &usage.words[key]).map(|word| word.spelling));
            known.extend(context.base_speakers());
            let has_own_line =
                |it: &Mention<'_>| it.namesake().is_some_and(|id| id.eq_ignore_ascii_case(it.name));
            known.extend(
                mentions.values().flatten().filter(|it| has_own_line(it)).map(|it| it.name),
            );
        }
        let repeated = mentions.values().filter(|all| all.len() > 1 && !is_whole);
        Self {
            repeated: Suggester::new(repeated.map(|all| all[0].name)),
            names: known.iter().map(|&name| (fold_word(name), name)).collect(),
            twins: known.iter().map(|&name| (name.to_lowercase(), name)).collect(),
            suggester: Suggester::new(known.into_iter().chain(["subject"])),
            is_whole,
        }
    }

    /// What to do, unless the name may well be that of a speaker who has no rules of their own.
    fn doubt(&self, context: &Context<'_>, mention: &Mention<'_>, count: usize) -> Option<String> {
        let name = mention.name;
        let is_followup = matches!(mention.role, Role::IsAskedFor(_));
        let keyword = keyword_for(name).filter(|it| is_followup || !matches!(*it, "any" | "all"));
        // Source games also name entities here, which `who` knows nothing of.
        let is_checked = context.language(mention.at) != Language::Txt;
        let is_likely = |meant: &&str| is_checked || is_slip(name, meant);
        match keyword.or_else(|| self.meant_by(mention, count).filter(is_likely)) {
            Some(meant) => Some(format!("did you mean {}?", quoted(meant))),
            None => (is_checked && self.is_whole)
                .then(|| "if the game has such a speaker, add the name to \"fact who\"".into()),
        }
    }

    fn meant_by(&self, mention: &Mention<'_>, count: usize) -> Option<&'m str> {
        let name = mention.name;
        let distance = |other: &str| strsim::osa_distance(&fold_word(name), &fold_word(other));
        let is_numbered = |other: &str| other.contains(char::is_numeric);
        // `guard2` is not `guard1`, nor `rick` `nick`, nor `tim` `tom`.
        let is_near = |other: &&str| {
            let is_telling =
                distance(other) > 1 || name.len() > 4 && !name.ends_with(char::is_uppercase);
            let is_edit =
                is_slip(name, other) || is_telling && !is_numbered(name) && !is_numbered(other);
            is_edit && !differs_in_a_vowel(name, other)
        };
        let nearest = self
            .suggester
            .nearest(name)
            .filter(|it| self.is_whole || count < COMMON && is_near(it));
        let nearest =
            nearest.or_else(|| self.repeated.nearest(name).filter(|it| count == 1 && is_near(it)));
        let namesake = mention.namesake().and_then(|id| self.names.get(&fold_word(id)).copied());
        let namesake = namesake.filter(|other| {
            distance(other) <= 1 + name.len() / 5
                && !(is_numbered(name) && name.len() > other.len())
        });
        self.twins.get(&name.to_lowercase()).copied().or(namesake).or(nearest)
    }
}

fn differs_in_a_vowel(a: &str, b: &str) -> bool {
    let (a, b) = (fold_word(a), fold_word(b));
    let changed: Vec<_> = a.bytes().zip(b.bytes()).filter(|(a, b)| a != b).collect();
    let is_vowel = |letter| b"aeiouy".contains(letter);
    a.len() == b.len() && matches!(&changed[..], [(a, b)] if is_vowel(a) && is_vowel(b))
}

fn keyword_for(name: &str) -> Option<&'static str> {
    let is_among = |names: &[&str]| names.iter().any(|it| it.eq_ignore_ascii_case(name));
    TARGETS.iter().find(|(_, others)| is_among(others)).map(|&(keyword, _)| keyword)
}
