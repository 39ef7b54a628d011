//! Standard input, without the lines that are too long: rmcp would hold one of any length in memory.

use std::io::{self, BufRead, Read};

use tokio::io::{AsyncWriteExt, DuplexStream};
use tokio::runtime::Handle;

const MOST_BYTES: usize = 64 << 20;

pub(super) fn bounded() -> DuplexStream {
    let ((lines, mut sink), runtime) = (tokio::io::duplex(1 << 16), Handle::current());
    std::thread::spawn(move || -> io::Result<()> {
        let mut stdin = io::stdin().lock();
        loop {
            let mut line = Vec::new();
            match stdin.by_ref().take(MOST_BYTES as u64).read_until(b'\n', &mut line)? {
                0 => return Ok(()),
                MOST_BYTES if !line.ends_with(b"\n") => {
                    tracing::error!(
                        "skipped a message that is larger than the limit of {} MiB",
                        MOST_BYTES >> 20
                    );
                    stdin.skip_until(b'\n')?;
                }
                _ => runtime.block_on(sink.write_all(&line))?,
            }
        }
    });
    lines
}
