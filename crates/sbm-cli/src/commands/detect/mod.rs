//! `sbm detect`.

mod args;
mod exact;

use std::time::Instant;

use anyhow::Result;
use sbm_detect::{Detection, Detector, Error, Method, OptionsError, Verdict};
use sbm_io::{Reading, ResultTable};
use sbm_report::Named;

use crate::failure::Usage;
use crate::guides::{self, LabelFile};
use crate::outputs::{Outputs, Plot, page_title};
use crate::stream_args::{Edges, Size};
pub use args::Args;

pub fn run(args: &Args) -> Result<()> {
    let detector =
        Detector::new(args.options(), args.stream.stream).map_err(|fault| explain(fault.into()))?;
    let inputs = [Some(&args.graph.path), args.known.as_ref(), args.init.as_ref()];
    let mut outputs = Outputs::new(inputs.into_iter().flatten())?;
    let output = outputs.table(args.output.as_deref())?;
    if args.stream.stream && ResultTable::holds_graph(&output) {
        return Err(
            Usage("GraphML and GEXF hold the edges, which --stream does not keep".into()).into()
        );
    }
    let report = outputs.optional(args.report.as_deref())?;
    let described = outputs.optional_table(args.describe.as_deref())?;
    let suggested = outputs.optional_table(args.suggest.as_deref())?;
    let plot = outputs.plot(args.plot.as_deref())?;

    let began = Instant::now();
    let (known, init) = (
        LabelFile::read(args.known.as_deref(), args.overlapping)?,
        LabelFile::read(args.init.as_deref(), args.overlapping)?,
    );
    let needs = |size: Size| size.graph_bytes + detector.memory(size.nodes, size.edges);
    let (graph, is_exact) = (args.graph.for_output(&output), detector.options().is_exact());
    let mut input = args.stream.read(&if is_exact { graph.undirected() } else { graph }, needs)?;
    // The exact methods count each edge once, and repeated rows are no reason to refuse a file.
    if is_exact && input.reading.weights.is_none() && input.reading.negative == 0 {
        input.edges = match input.edges {
            Edges::Memory(graph) => Edges::Memory(graph.without_weights()),
            streamed => streamed,
        };
    }
    ResultTable::check(&output, &input.names)?;
    let guides = guides::join(known, init, &input.names)?;
    let reading_time = began.elapsed();

    let detector = match &guides.known_memberships {
        Some(known) => detector.known_memberships(known),
        None => detector.known(guides.known.as_ref()),
    };
    let detector = detector.start(guides.start.as_ref()).start_levels(&guides.start_levels);
    let found = detector.detect_streamed(input.edges.source());
    let found =
        found.map_err(|error| exact::explain(error, &input.names).unwrap_or_else(explain))?;
    let named =
        Named::new(&found, input.edges.source(), &input.names, guides.class_names.as_ref())?;
    if tracing::event_enabled!(tracing::Level::INFO) {
        named.summary(args.known.is_some())?.iter().for_each(|line| tracing::info!("{line}"));
        advise(args, &found, &input.reading);
    }
    found.proof().inspect(|proof| exact::log(proof, found.notes()));

    let began = Instant::now();
    let drawn = input.edges.in_memory().filter(|_| output.extension() == "gexf");
    let marks = drawn.map(|graph| sbm_report::marks(graph, &found)).transpose()?;
    let runner_up = args.runner_up.then(|| found.runner_up());
    let mut table = ResultTable::new(&input.names, found.partition())
        .confidence(found.confidence())
        .memberships(found.memberships())
        .annotations(input.reading.annotations.as_deref())
        .class_names(guides.class_names.as_ref())
        .levels(if args.levels.all { found.levels() } else { &[] })
        .marks(marks.as_deref());
    table = input.edges.in_memory().into_iter().fold(table, ResultTable::graph);
    table = runner_up.iter().fold(table, |table, next| table.runner_up(&next.0, &next.1));
    table.write(output)?;

    if let Some(output) = report {
        let times = [("read", reading_time), ("write", began.elapsed())];
        let edges = input.edges.source();
        let mut report =
            sbm_report::report(&found, edges, guides.class_names.as_ref(), &input.reading.layers)?;
        report["input"] = sbm_report::facts(edges, &input.reading)?;
        for (phase, time) in times {
            report["seconds"][phase] = (time.as_micros() as f64 / 1e6).into();
        }
        output.save(format!("{report:#}\n").as_bytes())?;
    }
    described.map(|output| named.describe(args.levels.all, output)).transpose()?;
    suggested.map(|output| named.suggest(guides.known.as_ref(), output)).transpose()?;
    match plot {
        Some((output, Plot::Picture(format))) => {
            output.save(&named.picture(args.seed)?.render(format)?)?
        }
        Some((output, Plot::Page)) => {
            output.save(named.page(&page_title(&args.graph.path))?.as_bytes())?
        }
        None => {}
    }
    Ok(())
}

fn advise(args: &Args, found: &Detection, reading: &Reading) {
    if found.verdict() == Verdict::Random && !reading.unused.is_empty() {
        let unused = match &reading.unused[..] {
            [only] => only,
            _ => "a column that was not used",
        };
        tracing::info!(
            "the structure may be in {unused}: pass --weight COLUMN for strengths or signs, or \
             --layer COLUMN for kinds of edge"
        );
    }
    if found.verdict() == Verdict::Random && found.communities() == found.fragments() + 1 {
        tracing::info!("-k or --resolution would split it all the same");
    }
    if found.levels().len() > 1 && !args.levels.all {
        tracing::info!("--levels finds and writes every level, and --level N picks one");
    }
}

fn explain(error: Error) -> anyhow::Error {
    let usage = |text: &str| Usage(text.into()).into();
    match error {
        Error::Options(OptionsError::ParametersUnused(Method::Convex)) => {
            usage("--lambda, --sizes, --outlier-penalty and --max-iterations need --method convex")
        }
        Error::Options(OptionsError::ParametersUnused(_)) => {
            usage("--d1, --d2 and --no-limit need --method regular")
        }
        Error::Options(OptionsError::SizeRange) => usage("--min-size must not exceed --max-size"),
        Error::Options(fault) => usage(&fault.to_string()),
        Error::Input(sbm_core::Error::GroupCount { groups, nodes }) => {
            anyhow::anyhow!("-k is {groups}, but only {nodes} nodes can be given a community")
        }
        error => error.into(),
    }
}
