package org.pocketderm.demo

import org.json.JSONArray
import org.json.JSONObject
import org.pocketderm.Problem
import org.pocketderm.Verdict

/** Most urgent first. */
enum class Level { EMERGENCY, TODAY, ROUTINE }

/** A sign that a person can tick, or a condition that the model can name. */
class Cause(val level: Level, val note: String?, val text: String)

class Wording(val title: String, val text: String)

/** What to do next. */
class NextStep(
    val level: Level,
    val title: String,
    val paragraphs: List<String>,
    /** The ticked signs. */
    val reasons: List<String>
)

/** What to tell a person. All the words are from advice.json, which the web demo uses too. */
class Advice(json: String) {
    private val file = JSONObject(json)
    private val conditions: Map<String, Cause> = file.getJSONArray("conditions").objects()
        .flatMap { entry -> entry.getJSONArray("labels").strings().map { it to cause(entry) } }
        .toMap()
    private val retake = file.getJSONObject("verdicts").getJSONObject(Verdict.RETAKE.id)

    val disclaimer: String = file.getString("disclaimer")
    val basis: String = file.getString("basis")
    val tips = file.getJSONArray("tips").strings()
    val always = file.getJSONArray("always").strings()
    val retakeTipsTitle: String = retake.getString("tips_title")

    /** By id, in the order to ask them. */
    val signs: Map<String, Cause> =
        file.getJSONArray("signs").objects().associate { it.getString("id") to cause(it) }

    fun about(verdict: Verdict) = wording("verdicts", verdict.id)

    fun about(problem: Problem): String = file.getJSONObject("problems").getString(problem.id)

    /** Null for a label that the file doesn't know, as your own model's may be. */
    fun condition(label: String): Cause? = conditions[label.lowercase()]

    /** The most urgent of the answers and candidates decides. No verdict lowers the urgency. */
    fun nextStep(
        ticked: Set<String>,
        verdict: Verdict? = null,
        candidates: List<String> = emptyList()
    ): NextStep {
        val answers = signs.filterKeys { it in ticked }.values
        val causes = answers + candidates.mapNotNull(::condition)
        val level = causes.minOfOrNull { it.level } ?: Level.ROUTINE
        val wording = if (level == Level.ROUTINE && verdict == Verdict.RETAKE) {
            Wording(about(verdict).title, retake.getString("otherwise"))
        } else {
            wording("levels", level.name.lowercase())
        }
        val notes = causes.mapNotNull { it.note }.distinct()
        return NextStep(level, wording.title, listOf(wording.text) + notes, answers.map { it.text })
    }

    private fun wording(section: String, key: String) = file.getJSONObject(section)
        .getJSONObject(key)
        .run { Wording(getString("title"), getString("text")) }

    private fun cause(entry: JSONObject) = Cause(
        level = Level.valueOf(entry.optString("level", "routine").uppercase()),
        note = (entry.opt("note") as String?)?.let { file.getJSONObject("notes").getString(it) },
        text = entry.getString("text")
    )
}

private fun JSONArray.objects(): List<JSONObject> = List(length(), ::getJSONObject)

private fun JSONArray.strings(): List<String> = List(length(), ::getString)
