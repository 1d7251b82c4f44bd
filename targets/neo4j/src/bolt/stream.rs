//! A socket, with or without TLS, on which no wait is endless.

use std::io::{Error, ErrorKind, Read, Result, Write};
use std::net::{TcpStream, ToSocketAddrs};
use std::sync::Arc;
use std::time::{Duration, Instant};

use mutrig_target::Permit;
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::{self, WebPkiSupportedAlgorithms, aws_lc_rs};
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::{
    ClientConfig, ClientConnection, ConfigBuilder, DigitallySignedStruct, RootCertStore,
    SignatureScheme, WantsVerifier,
};

const TIME_TO_CONNECT: Duration = Duration::from_secs(10);
/// How often a wait looks at the permit.
const POLL: Duration = Duration::from_millis(50);

pub struct Stream {
    socket: Socket,
    tls: Option<Box<ClientConnection>>,
}

struct Socket {
    tcp: TcpStream,
    deadline: Option<Instant>,
    permit: Permit,
}

/// Which certificates a server may show.
#[derive(Clone)]
pub struct Trust(Arc<ClientConfig>);

impl Stream {
    pub fn connect(host: &str, port: u16, trust: Option<&Trust>, permit: Permit) -> Result<Self> {
        let mut tcp = Err(ErrorKind::NotFound.into());
        for address in (host, port).to_socket_addrs()? {
            tcp = tcp.or_else(|_: Error| TcpStream::connect_timeout(&address, TIME_TO_CONNECT));
        }
        let mut stream = Self::plain(tcp?, permit)?;
        stream.allow(Some(TIME_TO_CONNECT));
        if let Some(Trust(config)) = trust {
            let name = ServerName::try_from(host.to_string()).map_err(Error::other)?;
            stream.tls =
                Some(Box::new(ClientConnection::new(config.clone(), name).map_err(Error::other)?));
        }
        Ok(stream)
    }

    pub fn plain(tcp: TcpStream, permit: Permit) -> Result<Self> {
        tcp.set_nodelay(true)?;
        tcp.set_read_timeout(Some(POLL))?;
        tcp.set_write_timeout(Some(POLL))?;
        Ok(Self { socket: Socket { tcp, deadline: None, permit }, tls: None })
    }

    /// Once this time is over or the permit has ended, all fails with [`ErrorKind::TimedOut`].
    pub fn allow(&mut self, time: Option<Duration>) {
        self.socket.deadline = time.and_then(|time| Instant::now().checked_add(time));
    }

    pub fn send(&mut self, bytes: &[u8]) -> Result<()> {
        match &mut self.tls {
            None => self.socket.write_all(bytes),
            Some(tls) => {
                let mut stream = rustls::Stream::new(&mut **tls, &mut self.socket);
                stream.write_all(bytes).and_then(|()| stream.flush())
            }
        }
    }
}

impl Read for Stream {
    fn read(&mut self, buffer: &mut [u8]) -> Result<usize> {
        match &mut self.tls {
            None => self.socket.read(buffer),
            Some(tls) => rustls::Stream::new(&mut **tls, &mut self.socket).read(buffer),
        }
    }
}

impl Socket {
    fn patiently(
        &mut self,
        mut attempt: impl FnMut(&mut TcpStream) -> Result<usize>,
    ) -> Result<usize> {
        while !self.permit.has_ended() && self.deadline.is_none_or(|it| Instant::now() < it) {
            match attempt(&mut self.tcp) {
                Err(cause)
                    if matches!(cause.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => {}
                result => return result,
            }
        }
        Err(ErrorKind::TimedOut.into())
    }
}

impl Read for Socket {
    fn read(&mut self, buffer: &mut [u8]) -> Result<usize> {
        self.patiently(|tcp| tcp.read(buffer))
    }
}

impl Write for Socket {
    fn write(&mut self, bytes: &[u8]) -> Result<usize> {
        self.patiently(|tcp| tcp.write(bytes))
    }

    fn flush(&mut self) -> Result<()> {
        Ok(())
    }
}

impl Trust {
    /// Those signed by one of these authorities, or with none given, by one of this machine's.
    pub fn authorities(given: Option<Vec<CertificateDer<'static>>>) -> Self {
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(
            given.unwrap_or_else(|| rustls_native_certs::load_native_certs().certs),
        );
        Self(Arc::new(builder().with_root_certificates(roots).with_no_client_auth()))
    }

    /// Any, as the `+ssc` schemes ask.
    pub fn anyone() -> Self {
        let verifier =
            Arc::new(Anyone(aws_lc_rs::default_provider().signature_verification_algorithms));
        let config = builder().dangerous().with_custom_certificate_verifier(verifier);
        Self(Arc::new(config.with_no_client_auth()))
    }
}

fn builder() -> ConfigBuilder<ClientConfig, WantsVerifier> {
    let builder = ClientConfig::builder_with_provider(Arc::new(aws_lc_rs::default_provider()));
    builder.with_safe_default_protocol_versions().expect("the default provider has them")
}

#[derive(Debug)]
struct Anyone(WebPkiSupportedAlgorithms);

type Verified<T> = std::result::Result<T, rustls::Error>;

impl ServerCertVerifier for Anyone {
    fn verify_server_cert(
        &self,
        _: &CertificateDer,
        _: &[CertificateDer],
        _: &ServerName,
        _: &[u8],
        _: UnixTime,
    ) -> Verified<ServerCertVerified> {
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signed: &DigitallySignedStruct,
    ) -> Verified<HandshakeSignatureValid> {
        crypto::verify_tls12_signature(message, certificate, signed, &self.0)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signed: &DigitallySignedStruct,
    ) -> Verified<HandshakeSignatureValid> {
        crypto::verify_tls13_signature(message, certificate, signed, &self.0)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.0.supported_schemes()
    }
}
