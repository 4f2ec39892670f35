import { Unknown } from "../../../model/data.ts";
import { type Functions, fn, unknowable } from "../functions/define.ts";
import { WrongType } from "../go/failure.ts";
import { PartlyKnown } from "../go/values.ts";

const UUID_LENGTH = 36;
const CHANCE = "it is random";
const ENVIRONMENT = "it comes from the controller's environment";

function randomOfLength(length: number): Unknown {
  return new PartlyKnown(new Unknown(CHANCE), { isString: true, length });
}

const randomText = fn(["int"], (length) => (length > 0 ? randomOfLength(length) : ""));

/** What depends on chance, the environment or the network. */
export const RANDOM_AND_ENVIRONMENT: Functions = {
  randAlphaNum: randomText,
  randAlpha: randomText,
  randAscii: randomText,
  randNumeric: randomText,
  randBytes: unknowable(["int"], CHANCE),
  randInt: fn(["int", "int"], (least, beyond) => {
    if (beyond <= least) throw new WrongType("invalid argument to Intn");
    return new Unknown(CHANCE);
  }),
  shuffle: unknowable(["string"], CHANCE),
  uuidv4: fn([], () => randomOfLength(UUID_LENGTH)),
  env: unknowable(["string"], ENVIRONMENT),
  expandenv: fn(["string"], (text) => (text.includes("$") ? new Unknown(ENVIRONMENT) : text)),
  getHostByName: unknowable(["string"], "it comes from the controller's DNS"),
};
