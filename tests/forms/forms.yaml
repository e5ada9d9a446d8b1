# test_every_form.py sends each POST that promises/routes.yaml has under `console`, through the form on its page.
# A line here is an address from there. A route whose form is on the page at its own address needs none.

# The page that has the form.
pages:
  /sessions/capture: /sessions
  /synonyms: /topics
  /audit/export: /audit
  /topics/firing/delete: /topics/firing
  /members/$owner/suspend: /members/$owner
  /teams/$team/delete: /teams/$team
  /invitations/$invitation/revoke: /invitations
  /tools/$tool/delete: /tools/$tool
  /upkeep/sweeps/$preview/run: /jobs/$preview
  /upkeep/sweeps/$sweep/undo: /jobs/$sweep
  /upkeep/snapshots/$snapshot/verify: /upkeep/snapshots
  /upkeep/snapshots/$snapshot/restore: /upkeep/snapshots
  /upkeep/webhooks/$webhook: /upkeep/webhooks
  /keys/$key/revoke: /keys/$key
  /agents/$agent/stop: /keys/$key
  /imports/$import/confirm: /imports/$import
  /imports/$import/discard: /imports/$import
  /ask/$waiting/calls/$call: /ask/$waiting
  /ask/$run/erase: /ask/$run
  /promotions/$draft/submit: /promotions/$draft
  /promotions/$draft/try: /promotions/$draft
  /promotions/$promotion/sign-off: /promotions/$promotion
  /promotions/$promotion/assign: /promotions/$promotion
  /promotions/sign-off: /promotions?tab=open
  /knowledge/$disabled/enable: /knowledge/$disabled
  /knowledge/$entry/disable: /knowledge/$entry
  /outcomes/$outcome/accept: /outcomes
  /outcomes/$outcome/dismiss: /outcomes
  /memories/$memory/audience: /memories/$memory
  /memories/$memory/pin: /memories/$memory
  /memories/$memory/archive: /memories/$memory
  /pairs/$pair: /memories/tidying
  /jobs/$job/retry: /jobs/$job
  /changes/$change/undo: /memories/tidying
  /promotions/$unproven/waive: /promotions/$unproven

# Their buttons appear only in a state that the furnished workspace is not in. They are sent with another form's tokens.
not drawn:
  /corrections/acknowledge: The owner has no correction to read.
  /home/work-alone: The admin has company.
  /workspace/reopen: The workspace is open.
  /suggestions: No memory has been seen often enough.
  /ask/$run: The conversation is an agent's, in which its owner does not speak.
  /ask/$waiting/stop: No run is at work.
  /memories/keep: No memory is about to be archived.
  /memories/$memory/keep: The memory does not expire.
  /memories/$memory/unflag: The memory is not flagged.

# Sent twice, these are answered twice.
repeatable:
  /recall: It only reads, and a kept pack could serve what has since expired.
  /promotions/preview: It only draws what was typed.
  /promotions/$draft/try: It only matches what was typed.
  /export: A download is not kept, and each one that is delivered is on the record.
  /audit/export: The same.

# These edit something, but their fields do not start from it. test_edits.py has their stories.
edit without showing:
  /collections/vault/grants: Whose grant it is, is chosen in the form.
  /knowledge/$entry/grants: The same.
  /knowledge/$entry/change: It opens a draft, and the entry stays as it is.
