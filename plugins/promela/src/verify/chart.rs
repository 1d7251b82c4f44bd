//! A message sequence chart, as lines of text.

/// Each process is a lane, and each message an arrow in the row where it is received.
#[derive(Default)]
pub struct Chart {
    lanes: Vec<String>,
    rows: Vec<Row>,
    /// The sender, the channel and the text of each message on its way.
    travelling: Vec<(usize, String, String)>,
}

enum Row {
    Sent(usize, String),
    Received { from: usize, to: usize, label: String },
    Cycle,
}

impl Chart {
    pub fn send(&mut self, process: &str, channel: &str, message: &str) {
        let lane = self.lane(process);
        self.travelling.push((lane, channel.into(), message.into()));
        self.rows.push(Row::Sent(lane, format!("{channel}!{message}")));
    }

    pub fn receive(&mut self, process: &str, channel: &str, message: &str) {
        let to = self.lane(process);
        let sent =
            self.travelling.iter().position(|(_, on, text)| on == channel && text == message);
        let from = sent.map_or(to, |index| self.travelling.remove(index).0);
        // A message that arrives at once needs only one row.
        let sent = format!("{channel}!{message}");
        let at_once = self
            .rows
            .pop_if(|row| matches!(row, Row::Sent(lane, label) if *lane == from && *label == sent));
        let label = if at_once.is_some() { sent } else { format!("{channel}?{message}") };
        self.rows.push(Row::Received { from, to, label });
    }

    pub fn begin_cycle(&mut self) {
        self.rows.push(Row::Cycle);
    }

    fn lane(&mut self, process: &str) -> usize {
        self.lanes.iter().position(|lane| lane == process).unwrap_or_else(|| {
            self.lanes.push(process.into());
            self.lanes.len() - 1
        })
    }

    /// None if no message was sent.
    pub fn lines(&self) -> Vec<String> {
        let Some(width) = self.lanes.iter().map(|lane| lane.len() + 2).max() else {
            return Vec::new();
        };
        let heading: String = self.lanes.iter().map(|lane| format!("{lane:width$}")).collect();
        let draw = |row: &Row| {
            let lane = |column| if column % width == 0 { '|' } else { ' ' };
            let mut line = Vec::from_iter((0..self.lanes.len() * width).map(lane));
            let label = match *row {
                Row::Sent(lane, ref label) => {
                    line[lane * width] = 'o';
                    label
                }
                Row::Received { from, to, ref label } => {
                    line[from.min(to) * width..from.max(to) * width].fill('-');
                    line[from * width] = 'o';
                    line[to * width] = if from < to { '>' } else { '<' };
                    label
                }
                Row::Cycle => {
                    line.fill('=');
                    " the rest repeats"
                }
            };
            String::from_iter(line) + label
        };
        std::iter::once(heading.trim_end().into()).chain(self.rows.iter().map(draw)).collect()
    }
}
