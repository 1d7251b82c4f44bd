//! Framing, checksums, escapes and run-length coding.

/// Far above what any stub sends, since a reply is never larger than was asked for.
const MAX_PAYLOAD: usize = 1 << 20;
const ESCAPE: u8 = b'}';
const ESCAPE_MASK: u8 = 0x20;
/// What is added to a repeat count to make it printable.
const REPEAT_OFFSET: u8 = 29;

#[derive(Debug, PartialEq, Eq)]
pub enum Frame {
    Ack,
    Nak,
    /// A payload, with its runs expanded but its escapes still in place.
    Packet(Vec<u8>),
    /// A wrong checksum, a malformed run, or an endless packet.
    Corrupt,
}

pub fn frame(payload: &[u8], wire: &mut Vec<u8>) {
    wire.push(b'$');
    wire.extend_from_slice(payload);
    wire.push(b'#');
    wire.extend_from_slice(hex::encode([checksum(payload)]).as_bytes());
}

/// Takes the first whole frame from the bytes received, with any noise before it.
pub fn take_frame(wire: &mut Vec<u8>) -> Option<Frame> {
    let start = wire.iter().position(|byte| b"+-$%".contains(byte)).unwrap_or(wire.len());
    wire.drain(..start);
    let kind = *wire.first()?;
    if matches!(kind, b'+' | b'-') {
        wire.remove(0);
        return Some(if kind == b'+' { Frame::Ack } else { Frame::Nak });
    }
    let Some(end) = wire.iter().position(|&byte| byte == b'#') else {
        return (wire.len() > MAX_PAYLOAD).then(|| {
            wire.clear();
            Frame::Corrupt
        });
    };
    let intact = super::number(wire.get(end + 1..end + 3)?) == Some(checksum(&wire[1..end]).into());
    let payload = expand(&wire[1..end]).filter(|_| intact);
    wire.drain(..end + 3);
    match kind {
        b'$' => Some(payload.map_or(Frame::Corrupt, Frame::Packet)),
        // Notifications belong to non-stop mode, which is never asked for.
        _ => take_frame(wire),
    }
}

pub fn escape(data: &[u8], payload: &mut Vec<u8>) {
    for &byte in data {
        match byte {
            b'#' | b'$' | b'*' | ESCAPE => payload.extend([ESCAPE, byte ^ ESCAPE_MASK]),
            _ => payload.push(byte),
        }
    }
}

pub fn unescape(payload: &[u8]) -> Vec<u8> {
    let mut bytes = payload.iter().copied();
    let next = || match bytes.next()? {
        ESCAPE => Some(bytes.next()? ^ ESCAPE_MASK),
        byte => Some(byte),
    };
    std::iter::from_fn(next).collect()
}

fn checksum(payload: &[u8]) -> u8 {
    payload.iter().fold(0, |sum, &byte| sum.wrapping_add(byte))
}

fn expand(coded: &[u8]) -> Option<Vec<u8>> {
    let mut payload = Vec::with_capacity(coded.len());
    let mut bytes = coded.iter().copied();
    while let Some(byte) = bytes.next() {
        if byte == b'*' {
            let repeats = usize::from(bytes.next()?.checked_sub(REPEAT_OFFSET)?);
            payload.resize(payload.len() + repeats, *payload.last()?);
        } else {
            payload.push(byte);
        }
        if payload.len() > MAX_PAYLOAD {
            return None;
        }
    }
    Some(payload)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn frames(mut wire: Vec<u8>) -> Vec<Frame> {
        std::iter::from_fn(|| take_frame(&mut wire)).collect()
    }

    /// Codes runs as a stub may: of any length but those whose count would be `#` or `$`.
    fn compress(payload: &[u8], random: &mut fastrand::Rng) -> Vec<u8> {
        let mut coded = Vec::new();
        let mut rest = payload;
        while let [byte, tail @ ..] = rest {
            let run = tail.iter().take(97).take_while(|next| *next == byte).count();
            let repeats = Some(random.usize(..=run)).filter(|n| *n >= 3 && !matches!(n, 6 | 7));
            coded.push(*byte);
            coded.extend(repeats.into_iter().flat_map(|n| [b'*', n as u8 + 29]));
            rest = &tail[repeats.unwrap_or(0)..];
        }
        coded
    }

    #[test]
    fn reads_each_kind_of_frame() {
        let wire = b"+noise$0* #7a-%Stop:T05#99$OK#00$*!#4b$#00".to_vec();
        let packet = |text: &str| Frame::Packet(text.into());
        assert_eq!(
            frames(wire),
            [Frame::Ack, packet("0000"), Frame::Nak, Frame::Corrupt, Frame::Corrupt, packet("")]
        );
    }

    #[test]
    fn any_data_survives_however_it_is_coded_and_split() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let (mut sent, mut wire) = (Vec::new(), Vec::new());
            for _ in 0..3 {
                let mut data = Vec::new();
                for _ in 0..random.usize(..8) {
                    let special = *random.choice(b"#$*}+-%\x03").unwrap();
                    let byte = if random.bool() { special } else { random.u8(..) };
                    data.resize(data.len() + random.usize(1..120), byte);
                }
                let mut payload = Vec::new();
                escape(&data, &mut payload);
                frame(&compress(&payload, &mut random), &mut wire);
                sent.push(data);
            }
            let (mut received, mut pending) = (Vec::new(), Vec::new());
            for piece in wire.chunks(random.usize(1..200)) {
                pending.extend_from_slice(piece);
                while let Some(Frame::Packet(payload)) = take_frame(&mut pending) {
                    received.push(unescape(&payload));
                }
            }
            assert_eq!(received, sent);
        }
    }

    #[test]
    fn a_changed_byte_never_gives_a_packet() {
        let mut random = fastrand::Rng::with_seed(2);
        for _ in 0..2000 {
            let payload: Vec<u8> = (0..20).map(|_| random.alphanumeric() as u8).collect();
            let mut wire = Vec::new();
            frame(&payload, &mut wire);
            wire[random.usize(1..=20)] ^= 0x80 | random.u8(..);
            assert_eq!(frames(wire), [Frame::Corrupt]);
        }
    }

    #[test]
    fn an_endless_packet_is_dropped() {
        let mut wire = vec![b'$'; MAX_PAYLOAD + 1];
        assert_eq!(take_frame(&mut wire), Some(Frame::Corrupt));
        assert!(wire.is_empty());
    }
}
