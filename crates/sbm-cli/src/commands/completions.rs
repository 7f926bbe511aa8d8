use clap::CommandFactory;
use sbm_io::Output;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  sbm completions bash > ~/.local/share/bash-completion/completions/sbm
  sbm completions zsh > ~/.zfunc/_sbm
  sbm completions fish > ~/.config/fish/completions/sbm.fish")]
pub struct Args {
    /// The shell
    shell: clap_complete::Shell,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut crate::Cli::command(), "sbm", &mut script);
    Ok(Output::stdout().save(&script)?)
}
