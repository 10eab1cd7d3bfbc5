//! `refam completions` and `refam man`

use std::path::PathBuf;

use clap::CommandFactory;
use clap_mangen::roff::{Roff, roman};

use super::context::{Context, Status};
use super::{Cli, EXIT_STATUS};
use crate::{Error, Result};

/// Print a script that completes refam's commands and options in a shell
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  refam completions bash > ~/.local/share/bash-completion/completions/refam"
)]
pub(super) struct Completions {
    /// The shell
    #[arg(ignore_case = true)]
    shell: clap_complete::Shell,
}

impl Completions {
    pub fn run(self, context: &Context) -> Result<Status> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "refam", &mut script);
        context.write(None, &script).map(|()| Status::Done)
    }
}

/// Print the man page, or write one for each command
#[derive(clap::Args)]
#[command(after_help = "Example:\n  refam man -o ~/.local/share/man/man1")]
pub(super) struct Man {
    /// Write refam.1, refam-check.1 and so on into this folder
    #[arg(short, long, value_name = "FOLDER")]
    output: Option<PathBuf>,
}

impl Man {
    pub fn run(self, context: &Context) -> Result<Status> {
        let mut root = Cli::command().disable_help_subcommand(true);
        root.build();
        let mut commands = vec![root];
        while let Some(command) = commands.pop() {
            if let Some(folder) = &self.output {
                std::fs::create_dir_all(folder).map_err(|cause| Error::io(folder, "create it", &cause))?;
                commands.extend(command.get_subcommands().cloned());
            }
            let (name, page) = page(command).expect("writing to memory cannot fail");
            context.write(self.output.as_ref().map(|folder| folder.join(name)).as_deref(), &page)?;
        }
        Ok(Status::Done)
    }
}

/// The name and the content of a command's page. Its synopsis and examples are those of `--help`.
fn page(mut command: clap::Command) -> std::io::Result<(String, Vec<u8>)> {
    let (usage, closing) =
        (command.render_usage().to_string(), command.get_after_help().map(ToString::to_string));
    let examples = closing.as_deref().unwrap_or_default().lines().filter_map(|line| line.strip_prefix("  "));
    let has_subcommands = command.has_subcommands();
    let man = clap_mangen::Man::new(command).source(concat!("refam ", env!("CARGO_PKG_VERSION")));
    let mut page = Vec::new();
    man.render_title(&mut page)?;
    man.render_name_section(&mut page)?;
    lines("SYNOPSIS", usage.trim_start_matches("Usage:").lines().map(str::trim)).to_writer(&mut page)?;
    man.render_options_section(&mut page)?;
    if has_subcommands {
        man.render_subcommands_section(&mut page)?;
    }
    lines("EXAMPLES", examples).to_writer(&mut page)?;
    let status = EXIT_STATUS.trim_start_matches("Exit status: ").trim_end_matches('.');
    lines("EXIT STATUS", status.split("; ")).to_writer(&mut page)?;
    Ok((man.get_filename(), page))
}

/// A section whose lines stay as they are.
fn lines<'a>(heading: &str, lines: impl Iterator<Item = &'a str>) -> Roff {
    let mut roff = Roff::new();
    roff.control("SH", [heading]).control("nf", []);
    for line in lines {
        roff.text([roman(line)]);
    }
    roff.control("fi", []);
    roff
}
