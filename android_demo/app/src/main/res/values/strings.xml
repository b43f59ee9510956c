<?xml version="1.0" encoding="utf-8"?>
<!-- The medical advice is in the runtime's advice.json, which the build copies into the assets. -->
<resources>
    <string name="app_name">pocketderm</string>
    <string name="research_demo">Research demo</string>
    <string name="expects">This model expects %s.</string>
    <string name="terms">Model “%1$s”. %2$s</string>
    <string name="model_failed">Photos can’t be checked: %s.</string>
    <string name="change_answers">Change my answers</string>

    <string name="signs_step">Step 1 of 2</string>
    <string name="signs_title">First, do any of these apply?</string>
    <string name="signs_privacy">They matter more than any photo. Your answers and your photo stay on this device.</string>
    <string name="signs_emergency">Warning signs</string>
    <string name="signs_today">About the rash</string>
    <string name="signs_none">None of these apply</string>
    <string name="signs_some">See what to do</string>

    <string name="photo_step">Step 2 of 2</string>
    <string name="photo_title">Add a photo</string>
    <string name="photo_take">Take a photo</string>
    <string name="photo_pick">Choose a photo</string>
    <string name="photo_preview">The part of your photo that will be checked</string>
    <string name="photo_crop">Zoom until the skin fills the picture, and drag to move it.</string>
    <string name="photo_zoom">Zoom</string>
    <string name="photo_pan_x">Left to right</string>
    <string name="photo_pan_y">Top to bottom</string>
    <string name="photo_check">Check this photo</string>
    <string name="photo_another">Use another photo</string>
    <string name="photo_opening">Opening the photo…</string>
    <string name="photo_checking">Checking…</string>
    <string name="photo_failed">The photo couldn’t be checked: %s. Nothing is ruled out.</string>
    <string name="no_camera">no camera app could be started</string>
    <string name="no_picker">no app for choosing photos could be started</string>

    <string name="result_next">What to do next</string>
    <string name="result_photo">Your photo</string>
    <string name="result_photo_tinted">Your photo, with a blue tint over the parts that the model went by</string>
    <string name="result_heatmap">Show where the model looked</string>
    <string name="result_heatmap_caveat">A rough guide, in blue. It doesn’t mark the rash.</string>
    <string name="result_again">Check another photo</string>
    <string name="result_add_photo">Check a photo as well</string>
    <string name="result_always">In any case</string>

    <string name="device_title">Test this phone</string>
    <string name="device_about">Checks that this phone gives the answers that the model was exported with, and times it on one thread, one photo at a time. It uses no photo of yours.</string>
    <string name="device_run">Run the test</string>
    <string name="device_running">Testing…</string>
    <string name="device_back">Back</string>
    <string name="device_identity">%1$s %2$s, Android %3$s\nModel “%4$s” (%5$s)</string>
    <string name="device_vectors">Test vectors passed: %1$d of %2$d</string>
    <string name="device_fault">%1$s: %2$s</string>
    <string name="device_network">The network alone</string>
    <string name="device_whole">A 12 MP JPEG to its verdict</string>
    <string name="device_timing">%1$s: median %2$.1f ms, 95th percentile %3$.1f ms (n = %4$d)</string>
    <string name="device_failed">The test couldn’t run: %s.</string>
</resources>
