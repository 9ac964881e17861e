<?xml version="1.0" encoding="utf-8"?>
<resources>
    <string name="app_name">Cutlens</string>
    <string name="language">en</string>
    <string name="back">Back</string>
    <string name="done">Done</string>
    <string name="take_photo">Take a photo</string>
    <string name="pick_photo">Gallery</string>
    <string name="history">History</string>
    <string name="record">Record</string>
    <string name="models">Models</string>
    <string name="how_to">Fill the middle of the frame with the goods, in even light, and take a photo.</string>
    <string name="working">Working…</string>
    <string name="photo_description">The photo that was checked</string>
    <string name="practice">Practice model. Not for real goods.</string>
    <string name="practice_short">Practice model</string>
    <string name="no_answer">No answer</string>
    <string name="outcome_recognised">Recognised</string>
    <string name="outcome_unsure">Not sure</string>
    <string name="outcome_unfamiliar">Unfamiliar photo</string>
    <string name="outcome_retake">Retake the photo</string>
    <string name="confidence">Confidence %1$s\nRunners-up: %2$s</string>
    <string name="advice_unsure">Take another photo from a different side, or check it by hand.</string>
    <string name="advice_unfamiliar">This is not like what the model was trained on. Move closer, or check that the right model is chosen.</string>
    <string name="advice_retake">The photo is not clear enough. Take it again.</string>
    <string name="advice_too_dark">It is too dark. Move to better light and take it again.</string>
    <string name="advice_washed_out">It is washed out. Avoid glare and the flash, and take it again.</string>
    <string name="advice_blurred">It is blurred. Wipe the lens, hold still and take it again.</string>
    <string name="entry_facts">%1$s · %2$s · model %3$s</string>
    <string name="kind_and_time">%1$s · %2$d ms</string>
    <string name="take_for_sample">Same sample:\ntake another</string>
    <string name="pick_for_sample">Same sample:\npick another</string>
    <string name="sample_of">Sample of %1$d photos: %2$s</string>
    <string name="advice_disagree">The photos disagree. The sample may be mixed: check it by hand.</string>
    <string name="show_heat">Show where the model looked</string>
    <string name="sold_as">Sold as</string>
    <string name="sold_as_value">Sold as: %1$s</string>
    <string name="choose">choose…</string>
    <string name="not_stated">Not stated</string>
    <string name="match">Match</string>
    <string name="mismatch">Mismatch</string>
    <string name="cannot_tell">Not checked</string>
    <string name="note">Stall or note</string>
    <string name="history_empty">No records yet.</string>
    <string name="share_csv">Share as a spreadsheet</string>
    <string name="share_photo">Share photo</string>
    <string name="delete">Delete</string>
    <string name="delete_question">Delete this record and its photo for good?</string>
    <string name="import_model">Import a model</string>
    <string name="confirm_import">Import and use it</string>
    <string name="import_question">Import this file as a model? It will decide your verdicts, so take models only from people you trust.</string>
    <string name="checking_model">Checking the model…</string>
    <string name="import_done">%1$s passed its checks and is now in use.</string>
    <string name="import_failed">Not imported. Your models are unchanged.\n\n%1$s</string>
    <string name="built_in">Built in</string>
    <string name="imported">Imported</string>
    <string name="remove">Remove</string>
    <string name="remove_question">Remove this model? Its records stay.</string>
    <string name="no_app_for_this">This phone has no app that can do that.</string>
    <string name="benchmark_running">Timing a model. Leave this screen open.</string>
    <string name="problem_bundle_damaged">The file is damaged, or is not a Cutlens model. Ask for it again.</string>
    <string name="problem_bundle_too_new">The model needs a newer version of this app. Update the app.</string>
    <string name="problem_bundle_too_large">The file is too large to be a Cutlens model.</string>
    <string name="problem_probe_failed">The model failed its self-test on this phone. Ask for an up-to-date copy.</string>
    <string name="problem_model_failed">The model could not run. The photo is kept, and will be judged when you open the app again.</string>
    <string name="problem_no_runtime">This copy of the app has no model runtime for this phone, so it gives no verdicts. Ask for a complete one.</string>
    <string name="problem_no_model">There is no model yet. Import a .cutlens file under Models.</string>
    <string name="problem_photo_unreadable">The photo is empty, damaged, or in a format that this phone does not read. Take or pick another.</string>
    <string name="problem_photo_too_large">The photo is too large. The limit is 250 megapixels.</string>
    <string name="problem_file_access">A file could not be read or saved. Check that the phone has free space.</string>

    <string-array name="csv_header">
        <item>Time</item>
        <item>Time zone</item>
        <item>Task</item>
        <item>Verdict</item>
        <item>Label</item>
        <item>Confidence</item>
        <item>Sold as</item>
        <item>Check</item>
        <item>Stall or note</item>
        <item>Practice</item>
        <item>Model checksum</item>
        <item>Photo</item>
        <item>Sample</item>
        <item>Sample verdict</item>
    </string-array>
</resources>
