import { Box } from "ink";
import type { ReactNode } from "react";
import { hintsOf } from "../src/tui/keys/key-map.ts";
import { contextOf, type Screen, topView } from "../src/tui/screen.ts";
import type { Size } from "../src/tui/view.ts";
import { Footer } from "./footer.tsx";
import { bannerOf, Header } from "./header.tsx";
import { Line, Paragraph, Text, wrapped } from "./shared/text.tsx";
import { ViewOnTop } from "./views/index.tsx";

const SMALLEST: Size = { width: 40, height: 14 };

/** The header, the view in sight and the footer, filling the terminal. */
export function ScreenView({ screen }: { readonly screen: Screen }): ReactNode {
  const { session, notice, size } = screen;
  if (size.width < SMALLEST.width || size.height < SMALLEST.height) {
    return (
      <Box {...size} overflowY="hidden">
        <Text>{`kt doctor needs ${SMALLEST.width}×${SMALLEST.height} or more. q quits.`}</Text>
      </Box>
    );
  }
  const view = topView(screen);
  const banner = bannerOf(session, size.width - 1);
  const noticeRows = notice ? wrapped(notice.text, size.width - 1, 2) : [];
  const height = size.height - 2 - banner.rows.length - noticeRows.length - (view.filter ? 1 : 0);
  const context = { ...contextOf(screen), size: { ...size, height } };
  return (
    <Box {...size} flexDirection="column">
      <Header session={session} width={size.width} />
      <Paragraph {...banner} lead=" " />
      <Box height={height} flexDirection="column" flexShrink={0}>
        <ViewOnTop key={screen.views.length} view={view} context={context} />
      </Box>
      {view.filter && (
        <Line wrap="truncate-start">
          <Text tone="accent"> / </Text>
          <Text tone="bold">{view.filter.text}</Text>
          {view.filter.typing && <Text tone="selected"> </Text>}
        </Line>
      )}
      <Paragraph rows={noticeRows} tone={notice?.good ? "ok" : "warning"} lead=" " />
      <Footer hints={hintsOf(view, context)} width={size.width} />
    </Box>
  );
}
