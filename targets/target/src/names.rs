//! A model says `DoorOpen` where the firmware says `ST_DOOR_OPEN`.

use std::collections::{BTreeMap, HashMap};

/// For each of the firmware's names, the model's word that it stands for. That is the very same
/// text, or else the same letters within the one prefix and suffix that fit the most names.
pub fn match_names(names: &[&str], words: &[&str]) -> Vec<Option<usize>> {
    let mut by_letters = HashMap::new();
    for (index, word) in words.iter().enumerate() {
        // Words that differ only in case or punctuation must be spelt exactly.
        let is_new = |known: &Option<usize>| known.is_none_or(|known| words[known] != *word);
        by_letters
            .entry(pieces(word).concat())
            .and_modify(|it| {
                if is_new(it) {
                    *it = None
                }
            })
            .or_insert(Some(index));
    }
    let mut by_affixes = BTreeMap::<_, Vec<_>>::new();
    for (name, pieces) in names.iter().map(|name| pieces(name)).enumerate() {
        for (start, end) in (0..pieces.len())
            .flat_map(|start| (start + 1..=pieces.len()).map(move |end| (start, end)))
        {
            if let Some(&Some(word)) = by_letters.get(&pieces[start..end].concat()) {
                by_affixes
                    .entry([pieces[..start].concat(), pieces[end..].concat()])
                    .or_default()
                    .push((name, word));
            }
        }
    }
    let best = by_affixes.into_iter().min_by_key(|([prefix, suffix], pairs)| {
        (names.len().saturating_sub(pairs.len()), suffix.len(), prefix.len())
    });
    let mut matches =
        Vec::from_iter(names.iter().map(|name| words.iter().position(|word| word == name)));
    for (name, word) in best.into_iter().flat_map(|(_, pairs)| pairs) {
        matches[name].get_or_insert(word);
    }
    matches
}

/// In lower case. A piece ends at punctuation, before a capital, and where digits begin or end.
pub fn pieces(name: &str) -> Vec<String> {
    let mut pieces: Vec<String> = Vec::new();
    for (last, letter) in ['_'].into_iter().chain(name.chars()).zip(name.chars()) {
        let continues = last.is_alphanumeric()
            && last.is_numeric() == letter.is_numeric()
            && !(last.is_lowercase() && letter.is_uppercase());
        match pieces.last_mut() {
            _ if !letter.is_alphanumeric() => {}
            Some(piece) if continues => piece.extend(letter.to_lowercase()),
            _ => pieces.push(letter.to_lowercase().collect()),
        }
    }
    pieces
}

#[cfg(test)]
mod tests {
    use super::*;

    fn matched<'a>(names: &str, words: &'a str) -> Vec<&'a str> {
        let (names, words) = (Vec::from_iter(names.split(' ')), Vec::from_iter(words.split(',')));
        match_names(&names, &words).into_iter().map(|it| it.map_or("-", |it| words[it])).collect()
    }

    #[test]
    fn one_prefix_and_suffix_serve_all_names() {
        assert_eq!(
            matched("ST_IDLE ST_HALF_OPEN ST_OPEN NUM_STATES", "open,Idle"),
            ["Idle", "-", "open", "-"]
        );
        assert_eq!(matched("IDLE_STATE doorOpenState", "idle,door open"), ["idle", "door open"]);
        assert_eq!(matched("kS0 kS1 kS10", "s1,s10,s0"), ["s0", "s1", "s10"]);
        assert_eq!(matched("OUT_ACK OUT_ACK_RST", "ACK+RST,ACK"), ["ACK", "ACK+RST"]);
    }

    #[test]
    fn part_of_a_piece_or_a_doubtful_word_matches_nothing() {
        assert_eq!(matched("STOPPED", "top"), ["-"]);
        assert_eq!(matched("S_ON on", "on,ON"), ["-", "on"]);
    }
}
