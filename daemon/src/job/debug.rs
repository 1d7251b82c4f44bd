use std::io::{self, ErrorKind};
use std::net::{Ipv4Addr, Shutdown, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use mutrig_input::Position;
use mutrig_proto::event::Kind;
use mutrig_proto::{Debug, Outcome};

use super::execute::Prepared;
use super::run;
use crate::context::Context;
use crate::error::{Error, Result};
use crate::executor::{Runner, Symptom};
use crate::subject::Subject;

const POLL: Duration = Duration::from_millis(20);

pub fn debug(subject: &Subject, options: &Debug, context: &Context) -> Result<Outcome> {
    let Prepared { driven, referee, rig } = run::prepare(subject)?;
    let rig = rig.map_err(Error::Wants)?;
    let test = run::select(subject, &driven, &options.test.clone().unwrap_or_default(), context)?;
    let listener = listen(options.port)?;
    let mut runner = Runner::new(&*rig, referee, &driven.interface, subject.campaign.run, context);
    let no_debugger = || subject.campaign.at.error("this target has no debug port to hand to GDB");
    runner.target()?.debugger().ok_or_else(no_debugger)?;

    let failed_at = runner.attempt(&test.inputs)?;
    let last = failed_at.unwrap_or(runner.path().len() - 1);
    match failed_at {
        Some(step) => {
            context.found_something();
            context.note(format!(
                "step {step} fails: {}",
                Symptom::of(runner.path(), &driven.interface).summary
            ));
        }
        None => context.note(format!("no step fails; the last is step {last}")),
    }
    if options.before {
        runner.arrive_before(&test.inputs[..last])?;
    }
    context.note(format!(
        "the target is halted {} step {last}",
        if options.before { "at the start of" } else { "after" }
    ));

    context.emit(Kind::Listening(listener.local_addr().map_err(lost)?.to_string()));
    let connection = accept(&listener, context)?;
    drop(listener);
    let debugger = runner.target()?.debugger().ok_or_else(no_debugger)?;
    let (hang_up, done) = (connection.try_clone().map_err(lost)?, AtomicBool::new(false));
    std::thread::scope(|scope| {
        scope.spawn(|| {
            while !done.load(Ordering::Relaxed) && context.proceed().is_ok() {
                std::thread::sleep(POLL);
            }
            hang_up.shutdown(Shutdown::Both)
        });
        let served = debugger.serve_gdb(connection);
        done.store(true, Ordering::Relaxed);
        served
    })?;
    Ok(Outcome::Clean)
}

/// Whoever connects controls the target, so this is loopback only.
fn listen(port: u32) -> Result<TcpListener> {
    let bind = || {
        let listener = TcpListener::bind((
            Ipv4Addr::LOCALHOST,
            u16::try_from(port).map_err(io::Error::other)?,
        ))?;
        listener.set_nonblocking(true).map(|()| listener)
    };
    bind().map_err(|cause: io::Error| {
        Position::whole("--port").error(format!("cannot listen on {port}: {cause}")).into()
    })
}

fn accept(listener: &TcpListener, context: &Context) -> Result<TcpStream> {
    loop {
        context.proceed()?;
        match listener.accept() {
            Ok((connection, _)) => {
                return connection.set_nonblocking(false).map(|()| connection).map_err(lost);
            }
            Err(cause) if cause.kind() == ErrorKind::WouldBlock => std::thread::sleep(POLL),
            Err(cause) => return Err(lost(cause)),
        }
    }
}

fn lost(cause: io::Error) -> Error {
    Error::Rig(format!("the connection to GDB failed: {cause}"))
}
