//! Whether one name of an action looks like a slip for another.
//!
//! Edit distance alone will not do, since models are full of names that differ in one character on purpose:
//! `open1` and `open2`, `doorL` and `doorR`, `get` and `set`, `close` and `closed`. So names are compared word
//! by word, their numbers must agree, and the kind of edit counts.

/// How much the spelling says, from the least to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Likeness {
    /// Two words, or two forms of one, that differ in a letter: `read` and `ready`.
    Words,
    /// A wrong end, a plural, or a wrong letter in a short word.
    Likely,
    /// Nobody would tell two actions apart like this: by case, by swapped or doubled letters, or by one
    /// letter inside a word.
    Plain,
}

/// Words that models use, and that are one edit away from another such word.
const COMMON_WORDS: &str = "add and bank beat beep bell bind blank blink block book boot break call card cart cash \
    cell change chance charge check clean clear click clock close code coin cold come cook cool cost count \
    crash data date dead deal dial done down draw drip drop exist exit fail fall fast feed file fill find \
    fire flash flip flop flush food foot fork form from full game gate head heal heat held help hold home \
    host idle internal interval kill last late lead leak leave left lift light like line link list live load \
    lock log long look loop lose loss lost mail main make man many mark mask max menu mode more move nack name \
    near new news next node none note page paid pair park part pass past path pay peak peek pick pin ping plan \
    play plug poll pong pool pop port post preset price print pull pump push put quiet quit rate reach react read \
    ready real red reply resend reset rest right ring rise roll room run safe sale same save scan seal seat \
    seed seek sell send sent set shut sign sin sink slot slow snap soap soup span spin stack star start stat state \
    stay steep step stock stop store stuck swap sync take talk tap task tea team tell test text tick tide time tip \
    tock top trace track trail train trap trial trip tune turn wait wake walk want warm warn wash wide wind wipe wire \
    word work wrap write wrote";

/// Letters that number things, or name sides and directions.
const INDEX_LETTERS: [&str; 6] = ["abcdef", "ijk", "xyz", "lr", "ud", "nesw"];

/// Shorter words differ from many others by one letter.
const SHORTEST_MISSPELT_WORD: usize = 4;
/// From this length, a word is still recognised after two edits.
const LONG_WORD: usize = 8;

/// A name, taken apart.
pub(super) struct Name {
    /// In lower case.
    words: Vec<String>,
    letters: String,
    pub numbers: Vec<String>,
}

impl Name {
    /// Words end at signs, at digits, and where a capital follows a small letter.
    pub fn new(name: &str) -> Self {
        let (mut words, mut numbers, mut previous) = (Vec::new(), Vec::new(), ' ');
        for c in name.chars() {
            let (parts, goes_on) = match c {
                _ if c.is_numeric() => (&mut numbers, previous.is_numeric()),
                _ if c.is_uppercase() => (&mut words, previous.is_uppercase()),
                _ => (&mut words, previous.is_alphabetic()),
            };
            if c.is_alphanumeric() {
                let mut part = parts.pop_if(|_| goes_on).unwrap_or_else(String::new);
                part.extend(c.to_lowercase());
                parts.push(part);
            }
            previous = c;
        }
        Self { letters: words.concat(), words, numbers }
    }

    /// How much this name looks like a slip for `meant`, if it does at all.
    pub fn likeness_to(&self, meant: &Self) -> Option<Likeness> {
        if self.numbers != meant.numbers || self.letters.len().abs_diff(meant.letters.len()) > 4 {
            return None;
        }
        if self.letters == meant.letters {
            // A single letter is a name in either case, as in `a` and `A`.
            return (self.letters.chars().count() > 1).then_some(Likeness::Plain);
        }
        let (own, other) = differing(&self.words, &meant.words);
        if own.is_empty() || other.is_empty() {
            return None;
        }
        let (own, other) = (own.concat(), other.concat());
        let likeness = of_words(&Vec::from_iter(own.chars()), &Vec::from_iter(other.chars()))?;
        let is_common = |word: &str| COMMON_WORDS.split(' ').any(|common| common == word);
        let is_plural = is_plural(&own, &other) || is_plural(&other, &own);
        Some(if is_common(&own) && !is_plural { Likeness::Words } else { likeness })
    }
}

/// Both without the start and the end that they share.
fn differing<'a, T: PartialEq>(own: &'a [T], other: &'a [T]) -> (&'a [T], &'a [T]) {
    let start = shared_start(own, other);
    let (own, other) = (&own[start..], &other[start..]);
    let end = own.iter().rev().zip(other.iter().rev()).take_while(|(a, b)| a == b).count();
    (&own[..own.len() - end], &other[..other.len() - end])
}

fn shared_start<T: PartialEq>(own: &[T], other: &[T]) -> usize {
    own.iter().zip(other).take_while(|(a, b)| a == b).count()
}

fn is_plural(word: &str, singular: &str) -> bool {
    matches!(word.strip_prefix(singular), Some("s" | "es"))
}

/// How much the word `own` looks like a slip for the word `meant`.
fn of_words(own: &[char], meant: &[char]) -> Option<Likeness> {
    let (start, longest) = (shared_start(own, meant), own.len().max(meant.len()));
    let (wrong, right) = differing(own, meant);
    let is_at_the_end = start + wrong.len() == own.len();
    let before = start.checked_sub(1).map(|at| own[at]);
    let is_inflection = |ending: &[char]| before == Some('e') && matches!(ending, ['d' | 'r']);
    Some(match (wrong, right) {
        ([a, b], [c, d]) if (a, b) == (d, c) && longest > 2 => Likeness::Plain,
        _ if longest < SHORTEST_MISSPELT_WORD => return None,
        ([letter], []) | ([], [letter]) if before == Some(*letter) => Likeness::Plain,
        _ if start == 0 && wrong.is_empty() && right.len() == 1 && longest > SHORTEST_MISSPELT_WORD => {
            Likeness::Likely
        }
        // Opposites differ at the start, as `lock` and `unlock` do, or `rxdata` and `txdata`.
        _ if start == 0 => return None,
        ([] | ['s'], ending) | (ending, [] | ['s']) if is_at_the_end && is_inflection(ending) => {
            Likeness::Words
        }
        (['d'], ['r']) | (['r'], ['d']) if is_at_the_end && before == Some('e') => Likeness::Words,
        ([a], [b])
            if is_at_the_end && INDEX_LETTERS.iter().any(|all| all.contains(*a) && all.contains(*b)) =>
        {
            return None;
        }
        ([] | [_], [] | [_]) if !is_at_the_end && longest > SHORTEST_MISSPELT_WORD => Likeness::Plain,
        ([] | [_], [] | [_]) => Likeness::Likely,
        (['e', 's'], []) | ([], ['e', 's']) if is_at_the_end => Likeness::Likely,
        _ if longest >= LONG_WORD && start > 1 && !is_at_the_end && edits(wrong, right) <= 2 => {
            Likeness::Likely
        }
        _ => return None,
    })
}

fn edits(own: &[char], other: &[char]) -> usize {
    strsim::osa_distance(&String::from_iter(own), &String::from_iter(other))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn assert_all(pairs: &str, expected: Option<Likeness>) {
        for (own, meant) in pairs.split_whitespace().filter_map(|pair| pair.split_once('/')) {
            assert_eq!(Name::new(own).likeness_to(&Name::new(meant)), expected, "{own} for {meant}");
        }
    }

    #[test]
    fn typos_are_recognised() {
        let plain = "Alert/alert doorOpen/door_open alret/alert alrt/alert stopp/stop key_presed/key_pressed \
                     opne2/open2 recieve/receive door_opend/door_opened akc/ack alart/alert";
        assert_all(plain, Some(Likeness::Plain));
        let likely = "alerts/alert coin/coins switches/switch opan/open alarn/alarm aler/alert larm/alarm opn/open \
                      maintainance/maintenance";
        assert_all(likely, Some(Likeness::Likely));
    }

    #[test]
    fn names_that_differ_on_purpose_are_not() {
        let different = "open1/open2 open/open1 get0_1/get1_0 get1_1/get11 lock/unlock on/off doorL/doorR door/doorL \
                         cmda/cmdb get/set ack/nack rxdata/txdata increase/decrease connect/connected a/A up/down \
                         req_a/req_b activate/deactivate set/reset pw_but_up/pw_but_dn";
        assert_all(different, None);
        assert_all(
            "close/closed released/release read/ready send/sent pay/play ping/pong step/stop",
            Some(Likeness::Words),
        );
    }
}
