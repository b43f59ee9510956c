package org.pocketderm

import org.json.JSONArray
import org.json.JSONException
import org.json.JSONObject

// org.json's own getters coerce: they would read null as "null", and "5" as 5.

internal inline fun <reified T> JSONObject.field(name: String): T =
    opt(name) as? T ?: throw JSONException("no valid '$name'")

internal inline fun <reified T> JSONObject.list(name: String): List<T> {
    val items = field<JSONArray>(name)
    return List(items.length()) { items.opt(it) as? T ?: throw JSONException("no valid '$name'") }
}

internal fun JSONObject.number(name: String): Double = field<Number>(name).toDouble()
