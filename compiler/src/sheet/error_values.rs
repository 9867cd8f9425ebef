//! What a cell shows in place of a formula that fails. A text file keeps only that, in the
//! language of the program that saved it.

/// What follows the `#`, by language. Spanish puts `¡` or `¿` first.
const NAMES: [&str; 16] = [
    "NAME? VALUE! REF! N/A DIV/0! NUM! NULL! ERROR! SPILL! CALC! GETTING_DATA",
    "NÁZEV? NÁZOV? HODNOTA! ODKAZ! NENÍ_K_DISPOZICI NEDOSTUPNÝ DĚLENÍ_NULOU! ČÍSLO!", // cs, sk
    "NAVN? VÆRDI! VERDI! REFERENCE! I/T DIVISION/0!",                                 // da, no
    "WERT! BEZUG! NV ZAHL! ÜBERLAUF!",                                                // de
    "ΟΝΟΜΑ? ΤΙΜΗ! ΑΝΑΦ! Δ/Υ ΔΙΑΙΡ./0! ΑΡΙΘ!",                                         // el
    "¿NOMBRE? ¡VALOR! ¡REF! ¡DIV/0! ¡NUM! ¡NULO!",                                    // es
    "NIMI? ARVO! VIITTAUS! PUUTTUU! JAKO/0! LUKU!",                                   // fi
    "NOM? VALEUR! NOMBRE! NUL!",                                                      // fr
    "NÉV? ÉRTÉK! HIV! HIÁNYZIK ZÉRÓOSZTÓ! SZÁM!",                                     // hu
    "NOME? VALORE! RIF! N/D",                                                         // it
    "NAAM? WAARDE! VERW! N/B DEEL/0! GETAL! LEEG!",                                   // nl
    "NAZWA? ARG! ADR! N/D! DZIEL/0! LICZBA!",                                         // pl
    "VALOR! NÚM! NULO!",                                                              // pt
    "ИМЯ? ЗНАЧ! ССЫЛКА! Н/Д ДЕЛ/0! ЧИСЛО! ПУСТО!",                                    // ru
    "NAMN? VÄRDEFEL! REFERENS! SAKNAS! OGILTIGT!",                                    // sv
    "AD? DEĞER! BAŞV! YOK SAYI/0! SAYI! BOŞ!",                                        // tr
];

/// The word of LibreOffice's numbered errors, such as `Err:502` or `Fehler:502`.
fn before_number(text: &str) -> Option<&str> {
    let (word, number) = text.split_once(':')?;
    let is_code = matches!(number.trim_start().as_bytes(), [b'5', b'0'..=b'4', b'0'..=b'9']);
    Some(word.trim_end())
        .filter(|word| is_code && !word.is_empty() && word.chars().all(char::is_alphabetic))
}

pub fn is_known(text: &str) -> bool {
    let is_listed = |name| NAMES.iter().flat_map(|names| names.split(' ')).any(|it| it == name);
    text.strip_prefix('#').is_some_and(is_listed)
        || matches!(before_number(text), Some("Err" | "Fehler" | "Errore" | "Fout" | "Ошибка"))
}

/// Whether it has the shape that they have in every language. So has `#WINNING!`.
pub fn resembles(text: &str) -> bool {
    let is_name = |name: &str| {
        (name.ends_with(['!', '?']) || name.contains('/'))
            && name.contains(char::is_alphabetic)
            && !name.contains(|c: char| c.is_lowercase() || c.is_whitespace())
    };
    // What a cell shows of a value that does not fit. A short run may be a bleeped word.
    let is_overflow = text.len() >= 8 && text.bytes().all(|byte| byte == b'#');
    is_overflow || text.strip_prefix('#').is_some_and(is_name) || before_number(text).is_some()
}
