import { KT, launch } from "./api-server.ts";

/** Runs the built program with no cluster in reach. It resolves to `{ code, stdout, stderr }`. */
export function kt(args, { env, ...options } = {}) {
  return launch(process.execPath, [KT, ...args], {
    env: { PATH: process.env.PATH, KUBECONFIG: "/dev/null", ...env },
    ...options,
  }).done;
}
