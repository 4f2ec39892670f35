/** The first templated field that ends in this step, among the objects of a kind. It takes what `examine` returns. */
export const templateOf = ({ diagnosis }, kind, lastStep) =>
  [...diagnosis.objects()]
    .filter((object) => object.kind === kind)
    .flatMap((object) => diagnosis.templates(object))
    .find(({ field }) => field.at(-1) === lastStep);

/** What that field gives for each input set. */
export function outputsOf(result, kind, lastStep) {
  const { inputSets, text } = templateOf(result, kind, lastStep);
  return inputSets
    .map((inputSet) => inputSet.run(text, false).output)
    .map((value) => value?.text ?? value?.partial ?? value?.state);
}
