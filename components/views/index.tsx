import type { ReactNode } from "react";
import type { Context, View, ViewProps, ViewType } from "../../src/tui/view.ts";
import { checkedView } from "../../src/tui/views/checked.ts";
import { containerView } from "../../src/tui/views/container.ts";
import { eventsView } from "../../src/tui/views/events.ts";
import { fixesView } from "../../src/tui/views/fixes.ts";
import { graphView } from "../../src/tui/views/graph/graph.ts";
import { helpView } from "../../src/tui/views/help.ts";
import { logsView } from "../../src/tui/views/logs.ts";
import { pickerView } from "../../src/tui/views/picker.ts";
import { problemsView } from "../../src/tui/views/problems/problems.ts";
import { editorView } from "../../src/tui/views/stepper/editor.ts";
import { settingEditorView } from "../../src/tui/views/stepper/setting-editor.ts";
import { stepperView } from "../../src/tui/views/stepper/stepper.ts";
import { textView } from "../../src/tui/views/text.ts";
import { yamlView } from "../../src/tui/views/yaml.ts";
import { Checked } from "./checked.tsx";
import { Container } from "./container.tsx";
import { Events } from "./events.tsx";
import { Fixes } from "./fixes.tsx";
import { Graph } from "./graph.tsx";
import { Help } from "./help.tsx";
import { Logs } from "./logs.tsx";
import { LongText } from "./long-text.tsx";
import { Picker } from "./picker.tsx";
import { Problems } from "./problems/problems.tsx";
import { Editor } from "./stepper/editor.tsx";
import { SettingEditor } from "./stepper/setting-editor.tsx";
import { Stepper } from "./stepper/stepper.tsx";
import { Yaml } from "./yaml.tsx";

type ViewComponent<State> = (props: ViewProps<State>) => ReactNode;

/** Checks that the component takes this view's state. */
function drawn<State>(type: ViewType<State>, component: ViewComponent<State>): [unknown, ViewComponent<unknown>] {
  return [type, component as ViewComponent<unknown>];
}

const COMPONENTS = new Map([
  drawn(problemsView, Problems),
  drawn(fixesView, Fixes),
  drawn(stepperView, Stepper),
  drawn(editorView, Editor),
  drawn(settingEditorView, SettingEditor),
  drawn(graphView, Graph),
  drawn(yamlView, Yaml),
  drawn(logsView, Logs),
  drawn(eventsView, Events),
  drawn(containerView, Container),
  drawn(checkedView, Checked),
  drawn(pickerView, Picker),
  drawn(textView, LongText),
  drawn(helpView, Help),
]);

export function ViewOnTop({ view, context }: { readonly view: View; readonly context: Context }): ReactNode {
  const Component = COMPONENTS.get(view.type);
  if (!Component) throw new Error(`no component draws the view ${view.type.name}`);
  return <Component state={view.state} context={context} />;
}
