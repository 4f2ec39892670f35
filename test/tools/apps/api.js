const config = JSON.parse(require("node:fs").readFileSync(process.env.CONFIG_FILE ?? "/etc/api/config.json", "utf8"));
require("node:http")
  .createServer((_, response) => response.end("ok"))
  .listen(config.port, () => console.log("listening on", config.port));
process.on("SIGTERM", () => process.exit(0));
