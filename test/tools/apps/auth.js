if (!process.env.JWT_SECRET) throw new Error("JWT_SECRET must have a value");
require("node:http")
  .createServer((_, response) => response.end("ok"))
  .listen(8080, () => console.log("listening on 8080"));
process.on("SIGTERM", () => process.exit(0));
