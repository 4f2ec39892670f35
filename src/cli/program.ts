import { Argument, Command, Option } from "commander";
import { printable } from "../model/gate.ts";
import { COMPLETION_SCRIPTS } from "./completion-scripts.ts";
import { THRESHOLDS } from "./exit-codes.ts";
import {
  type Flags,
  parseChart,
  parseDuration,
  parseIgnoreRule,
  parseKubeVersion,
  parseLabels,
  parseRepository,
  repeated,
} from "./flags.ts";
import type { GraphFlags } from "./graph.ts";
import { VERSION } from "./version.ts";

const DOCTOR_EXAMPLES = `
Examples:
  kt doctor --demo                          explore incidents in a built-in cluster
  kt                                        the current cluster, in the terminal UI
  kt doctor deploy/web -n shop              one workload and whatever it depends on
  kt doctor -l app=web -n shop              whatever has these labels
  kt doctor -f .                            every manifest and kustomization in a repository
  kt doctor -f . --base origin/main         only what this branch brings
  kt doctor -k overlays/prod --live         what applying it would break in the cluster
  kt doctor -k overlays/prod -o sarif       a kustomization, for code scanning
  kt doctor -f chart --values prod.yaml     a Helm chart with your values

Exit code: 0 clean, 1 findings at or above --fail-on, 2 could not run.`;

const RENDER_EXAMPLES = `
Examples:
  kt render appset/orders -n argocd                           every templated field, and how it ends
  kt render secrettemplate/web spec.template.data.host-key    one field, step by step
  kt render -f chart --values prod.yaml                       every object that a chart gives

Exit code: 0 it renders, 1 a field fails, 2 could not run.`;

const GRAPH_EXAMPLES = `
Examples:
  kt graph secret/db -n shop --key password   who reads a key, and who needs a restart to see a change
  kt graph deploy/web -n shop                 what a workload needs, and who else reads that
  kt graph -f . -o mermaid                    a repository's objects, as a diagram for a pull request

Exit code: 0 it was printed, 2 could not run.`;

const oneLine = (text: string): string => printable(text).trim().replaceAll("\n", " ");

function withInputFlags(command: Command): Command {
  return command
    .optionsGroup("Input:")
    .option("-n, --namespace <name>", "read and report on one namespace; causes elsewhere are still followed")
    .option("-A, --all-namespaces", "every namespace (the default, where listing all is allowed)")
    .option(
      "-f, --filename <path>",
      "manifests in place of a cluster: a file, a folder, a Helm chart or -; repeatable",
      repeated(String),
    )
    .option("-k, --kustomize <dir>", "the output of kustomize build; repeatable", repeated(String))
    .option("--complete", "the files are everything: an object that is not in them is absent")
    .option("--repo <url=dir>", "a local checkout that stands for a Git source; repeatable", repeated(parseRepository))
    .option("--chart <name=path>", "a folder or .tgz that stands for a remote chart; repeatable", repeated(parseChart))
    .addOption(new Option("--demo", "a built-in broken cluster").conflicts(["filename", "kustomize", "as", "asGroup"]))
    .optionsGroup("As in Helm, for the one chart under -f:")
    .option("--values <file>", "a file of values; repeatable", repeated(String))
    .option("--set <key=value>", "a value; repeatable", repeated(String))
    .option("--set-string <key=value>", "a value that stays a string; repeatable", repeated(String))
    .option("--kube-version <version>", "the Kubernetes version that templates see", parseKubeVersion)
    .option("--release <name>", "the release's name; -n is its namespace")
    .optionsGroup("As in kubectl:")
    .option("--kubeconfig <file>", "the kubeconfig to use")
    .option("--context <name>", "the context to use")
    .option("--as <user>", "the user to impersonate")
    .option("--as-group <group>", "a group to impersonate; repeatable", repeated(String))
    .option("--request-timeout <duration>", "how long to wait for one request, such as 10s", parseDuration)
    .optionsGroup("Output:")
    .option("--show-secrets", "reveal secret values");
}

/** The commands load their code when they run, so that `--help` and `--version` answer at once. */
export function createProgram(): Command {
  const program = new Command("kt")
    .description("Finds the one wrong line behind a crashing pod or a Secret that never appears.")
    .version(VERSION)
    .exitOverride()
    .configureOutput({ outputError: (text, write) => write(`kt: ${oneLine(text).replace(/^error: /, "")}\n`) })
    .addHelpText("after", DOCTOR_EXAMPLES);

  withInputFlags(program.command("doctor"))
    .description("find what is wrong: the terminal UI, or a report with -o or in a pipe")
    .argument("[KIND/NAME...]", "only these objects; also KIND NAME..., or a KIND alone")
    .option("-l, --selector <labels>", "only the objects with these labels, as in kubectl", parseLabels)
    .addOption(new Option("-o, --output <format>", "print a report").choices(["text", "json", "sarif", "markdown"]))
    .addOption(
      new Option("--fail-on <level>", "the mildest finding that gives exit code 1")
        .choices(THRESHOLDS)
        .default("error"),
    )
    .option("--ignore <code[:kind/name]>", "silence a finding; repeatable", repeated(parseIgnoreRule))
    .optionsGroup("What a change does, with -f or -k:")
    .addOption(
      new Option("--live", "lay the files over the cluster, as if applied, and report what they would break").conflicts(
        "complete",
      ),
    )
    .option("--base <rev>", "report only what is new since this Git revision")
    .addHelpText("after", DOCTOR_EXAMPLES)
    .action(async (objects: string[], flags: Flags) => {
      const { runDoctor } = await import("./doctor.ts");
      process.exitCode = await runDoctor(objects, flags);
    });

  withInputFlags(program.command("render"))
    .allowExcessArguments()
    .description("evaluate a templated field step by step, as its controller does")
    .argument("[KIND/NAME]", "the object; without it, every object that the input builds")
    .argument("[FIELD]", 'a path such as spec.template.data["a.b"]; without it, every templated field')
    .addOption(new Option("-o, --output <format>", "the report's format").choices(["text", "json"]))
    .addHelpText("after", RENDER_EXAMPLES)
    .action(async (_object: unknown, _field: unknown, flags: Flags, { args }: Command) => {
      const { runRender } = await import("./render.ts");
      process.exitCode = await runRender(args, flags);
    });

  withInputFlags(program.command("graph"))
    .description("show what an object needs, who reads each key, and who needs a restart to see a change")
    .argument("[KIND/NAME...]", "the objects; without any, everything")
    .option("--key <key>", "only this key of a Secret or ConfigMap")
    .addOption(new Option("-o, --output <format>", "the report's format").choices(["text", "json", "mermaid"]))
    .addHelpText("after", GRAPH_EXAMPLES)
    .action(async (objects: string[], flags: GraphFlags) => {
      const { runGraph } = await import("./graph.ts");
      process.exitCode = await runGraph(objects, flags);
    });

  program
    .command("completion")
    .description("print a shell's completion script, as in: source <(kt completion bash)")
    .addArgument(new Argument("<shell>").choices(Object.keys(COMPLETION_SCRIPTS)))
    .action((shell: string) => void process.stdout.write(COMPLETION_SCRIPTS[shell] ?? ""));

  program.command("__complete <line>", { hidden: true }).action(async (line: string) => {
    const { runComplete } = await import("./complete.ts");
    process.exitCode = await runComplete(program, line);
  });
  return program;
}
