# Every way in, under the class that says who may use it. matrix.py says what each class promises to each caller.
# A line is the methods, an address, and a body with which a rightful caller gets through. $names are in furnished.py.
# A form that edits has `shown`, for what its page showed: the page at the same address, unless it names another.

rest:
  anyone:
    GET /schema:
    POST /logins:
    POST /logins/collect: {secret: $login_secret}
  members:
    GET /me:
    GET /status:
    GET /workspace:
    GET /capture:
    GET /upkeep-policy:
    GET /review-policy:
    POST /recall: {query: kiln, limit: 30}
    POST /briefing:
    POST /triggers/list:
    POST /triggers/pack: {entries: [], triggers: []}
    POST /triggers/warnings: {versions: []}
    GET POST /memories: {text: Glaze dries overnight.}
    POST /memories/batch: {memories: [{text: Glaze dries overnight.}]}
    POST /memories/forget: {words: kiln, preview: true}
    GET /memories/statistics:
    GET /memories/due:
    POST /events: {session: s, events: [{role: user, text: Hello}]}
    GET /sessions:
    GET /receipts:
    GET /suggestions:
    GET POST /promotions: {collection: general, title: Glaze, body: Glaze dries overnight.}
    POST /imports: {file: Glaze dries overnight., to: memory}
    POST /exports: {format: jsonl}
    GET /knowledge:
    GET /help:
    GET /conflicts:
    GET /outcomes:
    GET /collections:
    GET /topics:
    GET /members:
    GET /teams:
    GET /agents:
    GET /keys:
    POST /keys/match: {digests: []}
    GET /changes:
    GET /pairs:
    GET /notices:
    GET /jobs:
    GET POST /ask: {question: kiln, wait: 0}
    GET /gaps:
    GET /notices/settings:
  agents:
    POST /notes: {changes: [{file: MEMORY.md, added: [{id: a, text: Glaze dries overnight.}]}]}
  people:
    PATCH /capture: {paused: true}
    POST /notices/read:
    POST /keys: {agent: new}
    GET /home:
    PATCH /notices/settings: {emails: never}
  admins:
    PATCH /workspace: {name: Pottery}
    GET /workspace/unrecognised-names:
    POST /workspaces: {name: Annex}
    POST /workspace/reopen:
    PATCH /upkeep-policy: {stale_days: 30}
    PATCH /review-policy: {review_days: 3}
    GET PATCH /ask-policy: {max_steps: 3}
    POST /collections: {slug: glazes}
    POST /topics: {slug: glazing}
    POST /members: {email: new@guests.example, role: member}
    POST /teams: {name: Night shift}
    GET POST /sweeps: {preview: true}
    GET /sweeps/rules:
    GET POST /snapshots:
    GET /schedules:
    GET PATCH /schedules/sweep: {every: week}
    GET POST /webhooks: {url: "https://hooks.invalid/new"}
    GET /audit:
    POST /audit/export:
    GET POST /audit/verify:
    GET POST /invitations: {emails: [new@guests.example], by: link}
    GET /health:
    GET POST /tools: {name: look, description: Look., url: "https://tools.invalid/look", schema: {type: object}}
    POST /workspace/close: {confirm: $own_workspace}
  the workspace:
    GET /knowledge/$shared:
    GET /collections/proven:
    GET /topics/firing:
    GET /members/$owner:
  its people:
    GET /members/$reviewer:
    GET /teams/$team:
  its admins:
    PATCH /collections/proven: {name: Proven}
    POST /collections/proven/grants: {member: $owner, right: manage}
    PATCH DELETE /topics/firing: {name: Fire}
    PATCH /members/$owner: {role: admin}
    PATCH /collections/proven/auto-publishing: {threshold: 0.9}
    GET /collections/proven/calibration:
    GET /sweeps/$sweep:
    GET /snapshots/$snapshot:
    GET /webhooks/$webhook:
    GET /invitations/$invitation:
    GET /tools/$tool:
    POST /knowledge/$retracted/purge:
    GET /members/$reviewer/access/collections:
    GET /members/$reviewer/access/entries:
  its admins, unseen by agents:
    POST /members/$reviewer/remove:
    PATCH DELETE /teams/$team: {name: Day shift}
  its admins, unseen by others:
    POST /sweeps/$sweep/undo:
    POST /snapshots/$snapshot/verify:
    POST /snapshots/$snapshot/restore: {preview: true}
    PATCH DELETE /webhooks/$webhook: {active: false}
    POST /webhooks/$webhook/test:
    DELETE /invitations/$invitation:
    PATCH DELETE /tools/$tool: {timeout: 5}
  owner and admins:
    GET /collections/vault:
    GET DELETE /keys/$key:
    GET /collections/vault/auto-publishing:
  owner and admins, in person:
    PATCH /collections/vault: {name: Vault}
    GET POST /collections/vault/grants: {team: $team, right: view}
    GET /collections/vault/access:
    GET /collections/vault/granted-entries:
    GET /collections/vault/restriction-preview:
  owner:
    GET PATCH DELETE /memories/$memory: {kind: fact}
    GET /memories/$memory/history:
    GET /memories/$memory/sightings:
    GET DELETE /sessions/$session:
    POST /sessions/$session/end:
    GET /sessions/$session/events:
    GET /receipts/$receipt:
    POST /promotions: {collection: general, memories: [$memory]}
    GET PATCH /promotions/$draft: {revision: 1, title: Humming}
    GET /promotions/$draft/diff:
    GET /promotions/$draft/nearest:
    GET /promotions/$draft/revisions:
    POST /promotions/$draft/strike: {revision: 1, statements: [2]}
    POST /promotions/$draft/withdraw:
    POST /promotions/$failed/retry:
    GET DELETE /imports/$import:
    POST /imports/$import/confirm:
    POST /imports/$import/correct:
    GET /knowledge/$entry:
    GET /knowledge/$entry/versions:
    GET /conflicts/$conflict:
    POST /outcomes: {receipt: $receipt, item: $entry, result: helped}
    GET /outcomes/$outcome:
    GET /agents/$agent:
    GET /jobs/$job:
    POST /jobs/$job/retry:
    GET DELETE /ask/$run:
    POST /ask/$waiting/stop:
    POST /agents/$agent/stop:
  owner, in person:
    POST /memories/$archived/unarchive:
    POST /memories/$memory/unflag:
    POST /suggestions/dismiss: {memories: [$memory]}
    POST /promotions/$draft/submit: {revision: 1}
    GET /knowledge/$entry/access:
    GET POST /knowledge/$entry/grants: {team: $team, right: view}
    GET /knowledge/$entry/exposure:
    POST /knowledge/$entry/disable:
    POST /knowledge/$entry/hand-over: {owner: $reviewer}
    POST /knowledge/$entry/retract: {reason: Wrong.}
    POST /conflicts: {entries: [$entry, $shared]}
    POST /conflicts/$conflict/settle: {settlement: keep_both, comment: Both hold.}
    POST /outcomes/$outcome/accept:
    POST /outcomes/$outcome/confirm:
    POST /outcomes/$outcome/dismiss:
    POST /outcomes/$dismissed/reopen:
    POST /ask/$waiting/calls/$call/confirm: {wait: 0}
    POST /ask/$waiting/calls/$call/decline: {wait: 0}
    POST /ask/$run/gap:
    GET /knowledge/$entry/diff:
    POST /knowledge/$disabled/enable:
    POST /memories/$memory/archive:
  owner, unseen by agents:
    GET /promotions/$promotion:
    POST /promotions/$promotion/assign: {assignee: $owner}
    POST /promotions/$promotion/claim:
    POST /promotions/$promotion/comments: {comment: Good.}
    POST /promotions/$promotion/doubts: {revision: 1, comment: Really}
    POST /promotions/$promotion/doubts/$doubt/resolve: {comment: Checked.}
    POST /promotions/$promotion/reject: {comment: Wrong.}
    POST /promotions/$promotion/reproductions: {context: {env: test}, evidence: Saw it.}
    POST /promotions/$promotion/request-changes: {comment: Shorter.}
    POST /promotions/$promotion/sign-off: {revision: 1}
    POST /changes/$change/undo:
    GET /pairs/$pair:
    POST /pairs/$pair/dismiss:
    POST /pairs/$pair/keep: {memory: $memory}
  people, skipping what is not theirs:
    POST /memories/keep: {ids: [$memory]}
    POST /promotions/sign-off: {promotions: [{id: $promotion, revision: 1}]}
  owner and admins, unseen by agents:
    GET /gaps/$gap:
    POST /gaps/$gap/close:
  owner, in person, seen by admins:
    POST /keys/$key/rotate:
  its admins, seen by the owner:
    POST /promotions/$unproven/waive: {revision: 1, comment: One is enough.}
  the agent:
    POST /receipts/$receipt/acknowledge:

console:
  members:
    GET /home:
    GET POST /imports: {file: Glaze dries overnight., to: memory}
    GET POST /export: {what: [memories, knowledge], file_format: jsonl}
    GET POST /ask: {question: kiln}
    GET /ask/gaps:
    GET /promotions?tab=open:
    GET POST /promotions/new: &typed {collection: general, title: Glaze, body: Glaze dries overnight., kind: standard}
    POST /promotions/preview: {body: Glaze}
    GET /suggestions:
    GET /knowledge:
    GET /help:
    GET /conflicts:
    GET /outcomes:
    GET POST /recall: {query: kiln, budget: 2000}
    GET /topics:
    GET /synonyms:
    GET /receipts:
    POST /corrections/acknowledge:
    GET /collections:
    GET /memories:
    GET POST /memories/new: &memory {text: Glaze dries overnight., kind: note}
    GET POST /memories/forget?words=kiln: {words: hiccup}
    GET /memories/restored:
    GET /memories/statistics:
    GET /memories/tidying:
    GET /memories/due:
    GET /sessions:
    POST /sessions/capture: {paused: 1}
    GET POST /inbox: {read: 1}
    GET POST /preferences: {language: en, shown: null}
    GET POST /keys: {agent: new, scopes: recall}
  admins:
    GET POST /invitations: {emails: new@guests.example, role: member, by: link}
    POST /home/work-alone:
    GET /health:
    GET /health/queue/unassigned:
    GET POST /policy: {section: aliases, aliases: live=prod, shown: null}
    GET /tools:
    GET POST /tools/new: &tool
      {name: look, description: Look., url: "https://tools.invalid/look", schema: '{"type": "object"}',
       method: GET, timeout: 5, risk: confirm, role: member}
    POST /topics: {slug: glazing, name: Glazing}
    POST /synonyms: {synonyms: "oven, furnace", shown: /topics}
    POST /collections: {name: Glazes, slug: glazes, rule: single, template: none}
    GET POST /upkeep/sweeps:
    GET POST /upkeep/snapshots:
    GET /upkeep/jobs:
    GET POST /upkeep/webhooks: {format: slack, url: "https://hooks.invalid/new"}
    GET /all-keys:
    GET /members:
    GET POST /teams: {name: Night shift}
    GET POST /workspace/new: &workspace {name: Pottery, time_zone: UTC, language: en}
    GET POST /workspace: {<<: *workspace, shown: null}
    GET POST /workspace/close: {confirm: $own_workspace}
    POST /workspace/reopen:
    GET /audit:
    POST /audit/export:
    GET POST /audit/verify:
  its admins:
    GET POST /tools/$tool: {<<: *tool, url: "https://tools.invalid/", shown: null}
    GET POST /topics/firing: {slug: firing, name: Fire, shown: null}
    POST /topics/firing/delete:
    GET POST /members/$owner: {name: Owner, role: admin, shown: null}
    POST /members/$owner/suspend:
    GET POST /members/$reviewer/remove: {successor: $owner}
    GET POST /teams/$team: {name: Day shift, shown: null}
    POST /teams/$team/delete:
    GET POST /collections/proven/auto-publishing: {auto-threshold: 0.8, auto-sample_percent: 20, shown: null}
    GET /members/$reviewer/access:
    GET /members/$reviewer/access/entries:
    GET POST /knowledge/$retracted/purge:
  its admins, unseen by others:
    POST /invitations/$invitation/revoke:
    POST /tools/$tool/delete:
    POST /upkeep/sweeps/$preview/run: {rule: archive_stale_memories}
    POST /upkeep/sweeps/$sweep/undo:
    POST /upkeep/snapshots/$snapshot/verify:
    POST /upkeep/snapshots/$snapshot/restore:
    POST /upkeep/webhooks/$webhook: {button: delete}
    GET /jobs/$sweep:
  owner and admins:
    GET POST /collections/vault: {name: Vault, term_days: 90, signoffs: 1, places: 0, shown: null}
    GET POST /collections/vault/grants: {grantee: $team, right: view, shown: null}
    GET /collections/vault/access:
    GET /collections/vault/granted-entries:
    GET POST /collections/vault/restriction: {lift: 1}
    GET POST /keys/$key: {overlap_hours: 0}
    POST /keys/$key/revoke:
    GET POST /ask/gaps/$gap:
  owner:
    GET POST /imports/$import:
    POST /imports/$import/confirm:
    POST /imports/$import/discard:
    GET POST /ask/$run: {question: kiln}
    GET /ask/$run/progress:
    POST /ask/$waiting/calls/$call: {button: confirm}
    POST /ask/$waiting/stop:
    GET POST /ask/$run/gap: {question: Who sells it}
    POST /ask/$run/erase:
    GET POST /promotions/from-memories?memory=$memory: {collection: general, $memory_hex: kiln listens}
    GET /promotions/$promotion:
    GET POST /promotions/$draft/edit: {<<: *typed, shown: null}
    GET /promotions/$draft/wait:
    GET /promotions/$draft/checked:
    POST /promotions/$draft/try: {revision: 1, tried: kilnctl purge}
    POST /promotions/$draft/submit: {revision: 1}
    POST /promotions/$promotion/sign-off: {revision: 1}
    POST /promotions/$promotion/assign: {assignee: $owner, shown: /promotions/$promotion}
    GET /promotions/$promotion/cleared:
    POST /suggestions: {memory: $memory}
    GET POST /knowledge/$entry/change: {<<: *typed, collection: vault, shown: null}
    POST /knowledge/$disabled/enable:
    GET /knowledge/$entry:
    GET /knowledge/$entry/versions/1:
    GET /knowledge/$entry/exposure:
    GET POST /knowledge/$entry/retract: {reason: Wrong.}
    POST /knowledge/$entry/disable:
    GET POST /knowledge/$entry/hand-over: {owner: $reviewer, shown: null}
    GET POST /knowledge/$entry/conflict: {other: $shared}
    GET /knowledge/$entry/outcomes:
    GET POST /knowledge/$entry/grants: {grantee: $team, right: view, shown: null}
    GET /knowledge/$entry/access:
    GET POST /conflicts/$conflict: {button: keep_both, comment: Both hold.}
    POST /outcomes/$outcome/accept:
    POST /outcomes/$outcome/dismiss:
    GET /receipts/$receipt:
    GET POST /receipts/$receipt/report/$entry: {result: helped}
    GET /memories/$memory:
    GET POST /memories/$memory/edit: {<<: *memory, shown: null}
    POST /memories/$memory/keep:
    POST /memories/$memory/audience: {open: 1}
    POST /memories/$memory/unflag:
    GET POST /memories/$memory/erase:
    POST /memories/$memory/pin: {pinned: 1}
    POST /memories/$memory/archive: {archived: 1}
    POST /pairs/$pair: {keep: $memory}
    GET /sessions/$session:
    GET POST /sessions/$session/erase:
    GET /events/$event:
    GET /inbox/$notice:
    GET /jobs/$job/progress:
    POST /jobs/$job/retry:
    POST /changes/$change/undo:
    POST /agents/$agent/stop:
  people, skipping what is not theirs:
    POST /memories/keep: {memory: $memory}
    POST /promotions/sign-off: {promotion: $promotion@1}
  its admins, seen by the owner:
    POST /promotions/$unproven/waive: {revision: 1, comment: One is enough.}

# The pages that are in no workspace. tests/accounts has their stories.
entrance:
  anyone:
    GET /healthz:
    GET /readyz:
    GET /metrics:
    GET /api/docs:
    POST /language: {language: en}
    GET /w/$workspace:
    GET /w/$workspace/upkeep:
    GET POST /sign-in:
    GET POST /sign-in/$sign_in_link:
    GET POST /set-up/$set_up_link:
    GET POST /sign-out:
    GET POST /two-factor:
    GET POST /claim:
    GET POST /oidc/start:
    GET POST /oidc/callback:
    GET POST /password/reset:
    GET /password/reset/sent:
    GET POST /password/reset/00000000000000000000000000000000-stale:
    GET POST /invitation/nonsense:
  signed in:
    GET /:
    GET POST /approve-login/$ticket:
    GET POST /password:
    GET /security:
    POST /security/address:
    POST /security/unlink:
    GET POST /security/confirm:
    GET POST /security/confirm-code:
    GET POST /security/two-factor/on:
    GET POST /security/two-factor/off:
    GET POST /security/recovery-codes:
    GET POST /security/recovery-codes/new:

mem0:
  members:
    GET /v1/ping:
    POST /v3/memories/add: {messages: [{role: user, content: Glaze dries overnight.}], infer: false}
    POST /v3/memories/search: {query: kiln, knowledge: true}
    POST /v3/memories:
    DELETE /v1/memories?user_id=potter:
  owner:
    GET PUT DELETE /v1/memories/$memory: {text: Glaze dries overnight.}
    GET /v1/memories/$memory/history:
  nobody:
    GET POST PUT PATCH DELETE /v1/entities:

dify:
  members:
    POST /retrieval: {knowledge_id: "*", query: kiln}
  owner:
    POST /retrieval: {knowledge_id: vault, query: kiln}

mcp:
  members:
    POST recall: {query: kiln, limit: 30}
    POST remember: {text: Glaze dries overnight.}
    POST propose: {title: Glaze, body: Glaze dries overnight.}
  owner:
    POST read: {id: $entry}
    POST forget: {id: $memory}
    POST propose: {memories: [$memory]}
    POST report_outcome: {receipt: $receipt, item: $entry, result: helped}
