//! The protocol of a Glasgow's `probe-rs` applet: COBS frames, each for one of two endpoints.

use std::io::{self, BufRead, BufReader, ErrorKind, Read, Write};
use std::net::TcpStream;
use std::sync::Mutex;

use crate::dap::Request;
use crate::{Bench, Upset, lock};

const ROOT: u8 = 0;
const IDENTIFY: u8 = 0x00;
const GET_CLOCK: u8 = 0x10;
const GET_DIVISOR: u8 = 0x11;
const SET_DIVISOR: u8 = 0x12;
const ASSERT_RESET: u8 = 0x20;
const CLEAR_RESET: u8 = 0x21;
const CLOCK_HZ: u32 = 24_000_000;

const IS_AP: u8 = 1;
const IS_READ: u8 = 1 << 1;
const ADDRESS: u8 = 0b1100;
const IS_SEQUENCE: u8 = 0x20;

const OK: u8 = 0b001;
const WAIT: u8 = 0b010;
const FAULT: u8 = 0b100;
const NO_DATA: u8 = 0x10;
const GARBLED: u8 = 0x20;

pub fn serve(mut stream: &TcpStream, bench: &Mutex<Bench>) -> io::Result<()> {
    stream.set_nodelay(true)?;
    let mut divisor = [0; 2];
    for frame in BufReader::new(stream).split(0) {
        let frame = cobs::decode_vec(&frame?).map_err(io::Error::other)?;
        let mut commands = &frame[..];
        let [endpoint] = take(&mut commands)?;
        let mut answer = vec![endpoint];
        let mut bench = lock(bench);
        bench.dap.chip.catch_up();
        while let Ok([command]) = take(&mut commands) {
            match (endpoint, command) {
                (ROOT, IDENTIFY) => answer.extend(b"probe-rs,v01"),
                (ROOT, GET_CLOCK) => answer.extend(CLOCK_HZ.to_le_bytes()),
                (ROOT, GET_DIVISOR) => answer.extend(divisor),
                (ROOT, SET_DIVISOR) => divisor = take(&mut commands)?,
                (ROOT, ASSERT_RESET | CLEAR_RESET) => bench.dap.chip.reset(),
                (ROOT, _) => return Err(ErrorKind::InvalidData.into()),
                _ if command & IS_SEQUENCE != 0 => _ = take::<4>(&mut commands)?,
                _ => match bench.transfer(request(command, &mut commands)?) {
                    Ok(bytes) => answer.extend(bytes),
                    Err(Upset::Silence) => {
                        drop(bench);
                        return io::copy(&mut stream, &mut io::sink()).map(drop);
                    }
                    Err(_) => return Ok(()),
                },
            }
        }
        if answer.len() > 1 {
            bench.round_trips += 1;
            stream.write_all(&[cobs::encode_vec(&answer), vec![0]].concat())?;
        }
    }
    Ok(())
}

impl Bench {
    /// Gives the answer, or the upset that keeps it from coming.
    fn transfer(&mut self, request: Request) -> Result<Vec<u8>, Upset> {
        let upset = self.noise.draw();
        match upset {
            Some(upset @ (Upset::Disconnect | Upset::Silence)) => return Err(upset),
            Some(Upset::Wait) => return Ok(vec![NO_DATA | WAIT]),
            _ => {}
        }
        Ok(match (self.dap.transfer(request, upset == Some(Upset::Fault)), request.write) {
            _ if upset == Some(Upset::Garble) => vec![GARBLED],
            (Some(value), None) => [&[OK][..], &value.to_le_bytes()].concat(),
            (Some(_), Some(_)) => vec![NO_DATA | OK],
            (None, _) => vec![NO_DATA | FAULT],
        })
    }
}

fn request(command: u8, rest: &mut &[u8]) -> io::Result<Request> {
    let write = (command & IS_READ == 0).then(|| take(rest).map(u32::from_le_bytes)).transpose()?;
    Ok(Request { is_ap: command & IS_AP != 0, address: command & ADDRESS, write })
}

fn take<const COUNT: usize>(bytes: &mut &[u8]) -> io::Result<[u8; COUNT]> {
    let mut taken = [0; COUNT];
    bytes.read_exact(&mut taken).map(|()| taken)
}
