// What to tell a person, from their answers and the model's result. The words are in advice.json.

const LEVELS = ["emergency", "today", "routine"];

/**
 * The most urgent of the answers and the candidates decides. A result can raise the urgency, and
 * never lower it. `result` is null when there is no photo.
 */
export function advise(advice, signIds, result, description) {
  const signs = advice.signs.filter((sign) => signIds.includes(sign.id));
  const candidates = (result?.candidates ?? []).map((label) => ({
    ...advice.conditions.find((known) => known.labels.includes(label.toLowerCase())),
    name: description.display_names[description.labels.indexOf(label)],
  }));
  const causes = [...signs, ...candidates];
  const level = LEVELS.find((name) => causes.some((cause) => cause.level === name)) ?? "routine";
  const notes = new Set(causes.filter((cause) => cause.note).map((cause) => advice.notes[cause.note]));
  return {
    level,
    title: advice.levels[level].title,
    paragraphs: [advice.levels[level].text, ...notes],
    reasons: signs.map((sign) => sign.text),
    candidates,
  };
}
