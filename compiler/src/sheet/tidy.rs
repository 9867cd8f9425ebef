//! Undoes what spreadsheets, and the habits of other countries, do to what was typed.

use encoding_rs::WINDOWS_1252;

/// Text that starts with one of these would be taken for a formula.
pub const FORMULA_STARTS: [char; 4] = ['=', '+', '-', '@'];

/// Whether a cell is a comment, or the dash by which people show that it is blank on purpose.
pub fn is_left_blank(text: &str) -> bool {
    matches!(text, "-" | "–" | "—") || text.starts_with("//")
}

/// `1.23457E+11`, as a spreadsheet shortens a long number.
pub fn is_scientific(text: &str) -> bool {
    text.contains("E+") && text.replace(',', ".").parse::<f64>().is_ok()
}

/// Takes off the apostrophe that keeps text from being a formula.
pub fn without_formula_guard(text: &str) -> &str {
    text.strip_prefix('\'').filter(|rest| rest.starts_with(FORMULA_STARTS)).unwrap_or(text)
}

/// What was typed, if a failed formula is words that the spreadsheet tried to work out. A formula
/// that calls a function or refers to a cell was meant as one.
pub fn text_of_formula(formula: &str) -> Option<&str> {
    let body = formula.strip_prefix('=')?;
    let is_cell = |word: &str| {
        let digits = word.trim_start_matches(|c: char| c.is_ascii_uppercase());
        !digits.is_empty()
            && digits.len() < word.len()
            && digits.bytes().all(|b| b.is_ascii_digit())
    };
    let calls = body.match_indices('(').any(|(at, _)| body[..at].ends_with(char::is_alphanumeric));
    let refers =
        body.contains(['$', '[', '#']) || body.split(|c: char| !c.is_alphanumeric()).any(is_cell);
    // A spreadsheet puts = in front of what starts with a sign.
    (!calls && !refers).then(|| if body.starts_with(FORMULA_STARTS) { body } else { formula })
}

/// `señor` for `seÃ±or`, which comes of opening UTF-8 as Windows-1252.
pub fn repair_mojibake(text: &str) -> Option<String> {
    // In capitals, Ã can be meant: `AMANHÃ…`.
    let is_telling = |(at, _): (usize, &str)| {
        !text[..at].ends_with(|c: char| c.is_uppercase())
            || text[at..].chars().nth(2).is_some_and(char::is_alphabetic)
    };
    let (bytes, _, is_lossy) = WINDOWS_1252.encode(text);
    let mended = str::from_utf8(&bytes).ok().filter(|_| !is_lossy && !text.is_ascii())?;
    // Another alphabet's letters come in runs, which chance does not make.
    let has_run = mended.split(|c: char| c.is_ascii()).any(|run| run.len() > 3);
    (has_run || text.contains("â€") || text.match_indices(['Ã', 'Â']).any(is_telling))
        .then(|| mended.to_owned())
}

/// Turns `0,3` into `0.3` outside quotes. What could mean something else is left for the lexer to
/// report: `1,000`, `1,2,3`, and `=1,2` unless the file's semicolons show that commas are decimal.
pub fn with_decimal_points(text: &str, commas_are_decimal: bool) -> String {
    let is_digit = |c: char| c.is_ascii_digit();
    let mut in_quotes = false;
    let tidy = text.char_indices().map(|(at, c)| {
        in_quotes ^= matches!(c, '"' | '“' | '”' | '„');
        if c != ',' || in_quotes {
            return c;
        }
        let (before, after) =
            (text[..at].trim_end_matches(is_digit), text[at + 1..].trim_start_matches(is_digit));
        let (whole, fraction) = (&text[before.len()..at], &text[at + 1..text.len() - after.len()]);
        let lead = before.trim_end_matches(['-', '−', '–']);
        let is_in_word = lead.ends_with(|c: char| c.is_alphanumeric() || c == '_');
        let is_in_number = lead.ends_with(['.', ',']) && !lead.ends_with("..")
            || after.strip_prefix([',', '.']).is_some_and(|more| more.starts_with(is_digit));
        let sign = lead.trim_end();
        let is_equality =
            sign.strip_suffix('=').is_some_and(|s| !s.ends_with(['<', '>', ':', '+', '-']));
        let may_be_choice = is_equality && !commas_are_decimal && !after.starts_with("..");
        let is_unclear = whole != "0" && (fraction.len() == 3 || may_be_choice);
        let is_decimal = !whole.is_empty() && !fraction.is_empty() && !is_in_word && !is_in_number;
        if is_decimal && !is_unclear { '.' } else { c }
    });
    tidy.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_comma_becomes_a_point_only_where_it_can_mean_nothing_else() {
        let tidy = |text| with_decimal_points(text, false);
        assert_eq!(
            tidy("a<0,3 b=0,25..1,5 c>=-2,5, d=0,125"),
            "a<0.3 b=0.25..1.5 c>=-2.5, d=0.125"
        );
        for unclear in
            ["a=1,2", "a<1,000", "a<1,2,3", "a=c1,2<b", "a=\"0,5\"", "a=1, b=2", "a<1.000,5"]
        {
            assert_eq!(tidy(unclear), unclear);
        }
        assert_eq!(with_decimal_points("a=1,2 b=1,000", true), "a=1.2 b=1,000");
    }

    #[test]
    fn only_garbled_text_is_mended() {
        assert_eq!(repair_mojibake("seÃ±or, itâ€™s").as_deref(), Some("señor, it’s"));
        assert_eq!(repair_mojibake("Ð”Ð°!").as_deref(), Some("Да!"));
        assert_eq!(
            ["señor", "AMANHÃ…", "SÃO", "café\u{a0}»"].map(repair_mojibake),
            [None, None, None, None]
        );
    }

    #[test]
    fn a_real_formula_is_not_taken_for_words() {
        assert_eq!(
            ["=1+1, as they say", "=-Hey"].map(text_of_formula),
            [Some("=1+1, as they say"), Some("-Hey")]
        );
        assert_eq!(
            ["=LOOKUP(1)", "=B2", "=[.B2]", "=#REF!", "#N/A"].map(text_of_formula),
            [None; 5]
        );
    }
}
