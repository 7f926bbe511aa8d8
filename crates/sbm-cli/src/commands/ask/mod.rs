//! `sbm ask`.

mod args;
mod hint;
mod oracle;

use std::collections::HashSet;
use std::path::Path;

use anyhow::{Result, anyhow, bail, ensure};
use sbm_core::progress;
use sbm_detect::ask::{Answer, Settings, Status, Survey};
use sbm_io::{AnswerLog, Answered, ErrorKind, Items, Reply, ResultTable, Table};
use sbm_report::Surveyed;

use crate::failure::{Usage, with_hint};
use crate::outputs::Outputs;
pub use args::Args;

pub fn run(args: &Args) -> Result<()> {
    args.settings().check().map_err(|fault| Usage(fault.to_string()))?;
    let items = Items::read(
        &args.items,
        args.id.as_ref(),
        args.table.options(),
        args.table.sheet.as_deref(),
    );
    let items = items.map_err(|error| {
        with_hint(error, |kind| {
            matches!(kind, ErrorKind::Columns(_)).then_some("choose the ids with --id")
        })
    })?;
    let names = &items.names;
    tracing::info!("read {} items", names.len());
    items.notes.iter().for_each(|note| tracing::info!("note: {note}"));
    args.oracle.as_ref().map(|_| oracle::check(names)).transpose()?;

    let is_asking = args.oracle.is_some() || args.questions.is_some();
    let (mut log, mut answered) = match is_asking {
        true => {
            AnswerLog::open(&args.answers, names).map(|(log, answered)| (Some(log), answered))?
        }
        false => (None, Answered::read(&args.answers, names)?),
    };
    // The log exists by now, and so no output can take its place.
    let inputs =
        [Some(&args.items), Some(&args.answers), args.hint.as_ref(), args.vectors.as_ref()];
    let mut outputs = Outputs::new(inputs.into_iter().flatten())?;
    let output = outputs.main(args.output.as_deref())?;
    Table::check_format(&output)?;
    ResultTable::check(&output, names)?;
    let (report, questions) =
        (outputs.optional(args.report.as_deref())?, outputs.optional(args.questions.as_deref())?);
    questions.as_ref().map(Items::check_questions).transpose()?;

    if let Some(first) = &answered.first_stray {
        let (path, count) = (args.answers.display(), answered.strays);
        ensure!(
            !answered.replies.is_empty(),
            "no answer in {path} is about two of the items; one names {first}"
        );
        tracing::warn!(
            "answers in {path} that are not about two of the items: {count}, such as one with {first}"
        );
    }
    if let Some((table, log)) =
        args.questions.as_deref().filter(|table| table.is_file()).zip(log.as_mut())
    {
        take_in(table, &items, log, &mut answered)?;
    }
    let budget = args.budget.map(|budget| budget.saturating_sub(answered.strays));
    let mut survey = Survey::new(names.len(), Settings { budget, ..args.settings() })?;
    if let Some(hint) = hint::read(args, &items)? {
        survey = survey.hint(&hint)?;
    }
    answered.replies.into_iter().try_for_each(|row| tell(&mut survey, row))?;

    let (mut status, mut pairs) = survey.next_round()?;
    while let Some((command, log)) = args.oracle.as_ref().zip(log.as_mut())
        && status == Status::Asking
    {
        let keep = |row| {
            log.append(names, row)?;
            progress::step("questions", survey.asked(), budget);
            tell(&mut survey, row)
        };
        let outcome = oracle::ask(command, names, &pairs, keep);
        log.sync()?;
        outcome.map_err(|error| {
            anyhow!(
                "{error:#}; the answers so far are in {}, and another run goes on from there",
                args.answers.display()
            )
        })?;
        (status, pairs) = survey.next_round()?;
    }

    let found = survey.findings()?;
    let surveyed = Surveyed { found: &found, status, asked: survey.asked() };
    surveyed.summary().iter().for_each(|line| tracing::info!("{line}"));
    if let Some(asked) = args
        .groups
        .filter(|&asked| status == Status::Done && found.partition.community_count() < asked)
    {
        tracing::info!("note: the answers show fewer than the {asked} groups of -k");
    }
    if let Some(questions) = questions {
        let path = questions.path().display().to_string();
        items.write_questions(&pairs, questions)?;
        if status == Status::Asking {
            tracing::info!(
                "wrote {} questions to {path}: fill in its column same with yes, no or skip, and run this again",
                pairs.len()
            );
        }
    } else if status == Status::Asking {
        tracing::info!("more answers would help: pass --questions or --oracle");
    }
    if args.output.is_some() || args.questions.is_none() || status != Status::Asking {
        ResultTable::new(names, &found.partition)
            .confidence(&found.confidence)
            .order(&items.order)
            .write(output)?;
    }
    report
        .map(|report| report.save(format!("{:#}\n", surveyed.report()).as_bytes()))
        .transpose()?;
    Ok(())
}

fn tell(survey: &mut Survey, (a, b, reply): (u32, u32, Reply)) -> Result<()> {
    Ok(survey.tell(a, b, reply.map_or(Answer::Skip, Answer::from))?)
}

/// Adds to the log the answers that someone has written into the last round's `table`, which is about to be replaced.
fn take_in(
    table: &Path,
    items: &Items,
    log: &mut AnswerLog,
    answered: &mut Answered,
) -> Result<()> {
    let filled = Answered::read(table, &items.names)?;
    ensure!(
        !filled.replies.is_empty() || filled.strays > 0 || filled.width() <= items.question_width(),
        "{} has an added column, and nothing in its column same; move the answers there, or delete the file",
        table.display()
    );
    if let Some(first) = filled.first_stray {
        bail!(
            "{}: {first} is not the id of another item; a spreadsheet may have changed it, so mend it there",
            table.display()
        );
    }
    let key = |&(a, b, reply): &(u32, u32, Reply)| (a.min(b), a.max(b), reply);
    let mut logged: HashSet<_> = answered.replies.iter().map(key).collect();
    let fresh: Vec<_> = filled.replies.into_iter().filter(|row| logged.insert(key(row))).collect();
    fresh.iter().try_for_each(|&row| log.append(&items.names, row))?;
    log.sync()?;
    tracing::info!("took {} new answers from {}", fresh.len(), table.display());
    answered.replies.extend(fresh);
    Ok(())
}
