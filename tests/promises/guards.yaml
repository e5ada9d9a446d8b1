# The guards of each promise. With `remove` replaced by `put` (or by nothing) in `file`, `test` must fail.
# It must fail by an assertion, or else by the exception in `fails_with`. docs/promises.md says how to run them.

1:
  orm:
    says: The ORM adds the workspace to every query.
    file: governance/models/base.py
    remove: .filter(workspace=CurrentWorkspace())
    test: tests/governance/test_tenancy.py::test_the_orm_alone_seals_a_workspace
  saving:
    says: The ORM refuses to save another workspace's row.
    file: governance/models/base.py
    remove: getattr(model_instance, self.attname) not in (None, current)
    put: "False"
    fails_with: IntegrityError
    test: tests/governance/test_tenancy.py::test_a_row_cannot_be_saved_with_no_workspace_or_into_another
  statements:
    says: Prepared statements, which go round the ORM, name the workspace themselves.
    file: recall/pack/scope.py
    remove: knowledge_collection where workspace_id = %(workspace)s and not is_restricted
    put: knowledge_collection where not is_restricted
    test: tests/recall/test_search.py::test_with_no_row_level_security_a_recall_still_searches_only_its_own_workspace
  row-security:
    says: Row-level security binds even the tables' owner.
    file: governance/constraints.py
    remove: ", force row level security"
    test: tests/governance/test_tenancy.py::test_postgres_alone_seals_a_workspace
  foreign-keys:
    says: A foreign key includes the workspace.
    file: governance/constraints.py
    remove: |-
      (workspace_id, "{column}") '
              'references "{target}" (workspace_id, id)
    put: ("{column}") references "{target}" (id)
    test: tests/governance/test_tenancy.py::test_postgres_refuses_a_key_into_another_workspace
  connection:
    says: A connection forgets its workspace when the transaction ends.
    file: governance/tenancy.py
    remove: set_config('app.workspace', %s, true)
    put: set_config('app.workspace', %s, false)
    test: tests/governance/test_tenancy.py::test_a_connection_forgets_its_workspace_when_the_block_ends

2:
  owner:
    says: A person sees only their own memories, even as an admin.
    file: memory/models/memories.py
    remove: own = self.filter(owner=actor.member)
    put: own = self.all()
    test: tests/memory/test_privacy.py::test_no_page_shows_a_memory_to_anyone_but_its_owner
  agent:
    says: An agent sees only what it wrote and what its owner wrote or opened.
    file: memory/models/memories.py
    remove: own.filter(audience__in=audiences_of(actor)) if actor.agent else own
    put: own
    test: tests/memory/test_privacy.py::test_no_route_gives_a_memory_to_anyone_outside_its_audience
  recall:
    says: A recall searches only the caller's audiences.
    file: recall/pack/scope.py
    remove: "[actor.agent.pk] if actor.agent else agents"
    put: agents
    test: tests/memory/test_privacy.py::test_the_owner_can_open_a_memory_to_their_other_agents_and_close_it
  drafts:
    says: Reviewers see a promotion only once it is submitted.
    file: reviews/models/promotions.py
    remove: " & Q(submitted_at__isnull=False)"
    test: tests/memory/test_privacy.py::test_no_route_gives_a_memory_to_anyone_outside_its_audience
  excerpts:
    says: A source that is narrowed to an excerpt loses its quote too.
    file: reviews/drafts/sources.py
    remove: 'memory.quote if is_whole and not any(each in memory.quote for each in held_back) else ""'
    put: memory.quote
    test: tests/memory/test_privacy.py::test_reviewers_see_only_the_excerpt_that_the_owner_submitted
  dedup:
    says: Identical texts are merged only inside one audience.
    file: memory/dedup.py
    remove: "lambda memory: (memory.audience, memory.text_digest)"
    put: "lambda memory: memory.text_digest"
    test: tests/memory/test_dedup.py::test_one_text_that_two_people_hold_is_never_merged
  statistics:
    says: Term statistics come only from what the caller may read.
    file: search/query.py
    remove: " and corpus_id = c.id"
    test: tests/memory/test_privacy.py::test_other_peoples_memories_do_not_move_a_score
  revoked:
    says: A write that is under way does not commit after its key or its member's rights have ended.
    file: governance/actors.py
    remove: current_transaction().last_checks.append(partial(require_same_rights, actor))
    put: pass
    test: tests/governance/test_isolation.py::test_a_write_that_was_under_way_does_not_commit_after_its_rights_ended

3:
  gate:
    says: A promotion publishes only when every rule that binds it is met.
    file: reviews/readiness.py
    remove: "is_signed and "
    test: tests/reviews/test_sign_offs.py::test_signing_twice_counts_once
  own-answer:
    says: A contributor's answer to a blocking doubt counts only once someone else has signed with it before them.
    file: reviews/readiness.py
    remove: "self.unseconded or "
    test: tests/reviews/test_own_answers.py::test_an_answer_after_the_sign_offs_waits_until_someone_else_signs_again
  people:
    says: No agent can hold the scope that signs.
    file: governance/actors.py
    remove: Scope.REMEMBER, Scope.PROPOSE}
    put: Scope.REMEMBER, Scope.PROPOSE, Scope.REVIEW}
    test: tests/reviews/test_sign_offs.py::test_an_agent_opens_a_draft_and_can_take_it_no_further
  right:
    says: A signer counts only while they hold the right.
    file: reviews/tally.py
    remove: self.signers & self.eligible
    put: self.signers
    test: tests/reviews/test_sign_offs.py::test_a_signer_who_has_lost_the_right_no_longer_counts
  revision:
    says: A sign-off names the revision that its signer read.
    file: reviews/models/promotions.py
    remove: number is not None and number != self.current.number
    put: "False"
    test: tests/reviews/test_sign_offs.py::test_any_edit_clears_earlier_sign_offs
  edit:
    says: Only the current revision's sign-offs count, so any edit clears them.
    file: reviews/readiness.py
    remove: self.promotion.current.signoffs.select_related
    put: SignOff.objects.filter(revision__promotion=self.promotion).select_related
    test: tests/reviews/test_sign_offs.py::test_any_edit_clears_earlier_sign_offs
  auto-off:
    says: Auto-publishing does nothing until it is turned on.
    file: reviews/actions/auto_publishing.py
    remove: "if passes and auto.mode == Mode.ON:"
    put: "if passes:"
    test: tests/reviews/test_auto_publishing.py::test_shadow_publishes_nothing_and_calibration_counts_the_rejections_that_would_have_passed
  low-risk:
    says: It can be turned on only for a low-risk collection.
    file: reviews/actions/auto_publishing.py
    remove: not auto.is_low_risk
    fails_with: IntegrityError
    put: "False"
    test: tests/reviews/test_auto_publishing.py::test_it_is_off_by_default_and_takes_an_admin_and_a_low_risk_collection
  auto-marked:
    says: A pack marks what was auto-published.
    file: recall/pack/render.py
    remove: ' if signers else "Auto-published: no person has reviewed it"'
    test: tests/reviews/test_auto_publishing.py::test_what_it_publishes_is_marked_and_served_as_a_lead
  help-marked:
    says: A pack marks the built-in help.
    file: recall/pack/render.py
    remove: ', "Seconded''s built-in help, not signed by your team"'
    test: tests/knowledge/test_upkeep.py::test_built_in_help_is_recalled_when_asked_about_and_is_marked

4:
  capture:
    says: Capture attaches what was said turns earlier to the lesson.
    file: memory/capture/rule_based.py
    remove: return qualified(lesson, qualifiers)
    put: return lesson
    test: tests/memory/test_capture.py::test_a_one_off_still_binds_after_its_words_are_erased
  restating:
    says: An agent's bare restatement of what it was served inherits its conditions.
    file: memory/inherited_conditions.py
    remove: memory.applies_when, memory.not_when = original.applies_when, original.not_when
    put: pass
    test: tests/memory/test_echoes.py::test_knowledge_that_an_agent_writes_down_bare_keeps_its_conditions_and_its_term
  draft:
    says: A draft takes on its sources' exclusions, as it does their other conditions.
    file: reviews/drafts/rule_based.py
    remove: common([source.not_when for source in sources])
    put: "[]"
    test: tests/reviews/test_doubts.py::test_a_sources_conditions_travel_and_removing_one_raises_a_doubt
  said:
    says: A pack prints what the person said around a memory, wherever it may not hold.
    file: recall/pack/item_builders.py
    remove: () if there.is_plainly_here else words_to_print(memory)
    put: ()
    test: tests/memory/test_remarks.py::test_a_pack_says_where_it_was_learned_and_elsewhere_prints_the_words
  narrow:
    says: A draft starts with the project and the env in which its sources were learned.
    file: reviews/actions/propose.py
    remove: learned_under(texts, actor.workspace.aliases)
    put: "[]"
    test: tests/reviews/test_widening.py::test_a_draft_starts_with_where_its_sources_were_learned
  widening:
    says: Removing such a condition raises a blocking doubt.
    file: reviews/checks/run.py
    remove: narrowness.widenings,
    fails_with: ValueError
    test: tests/reviews/test_widening.py::test_removing_or_loosening_such_a_condition_blocks
  one-off-source:
    says: Any one-off source raises a blocking doubt.
    file: reviews/checks/run.py
    remove: narrowness.one_offs,
    fails_with: ValueError
    test: tests/reviews/test_widening.py::test_a_one_off_with_no_env_blocks_although_the_draft_repeats_it_word_for_word
  unchecked:
    says: A batch skips a revision that the entailment model has yet to check.
    file: reviews/readiness.py
    remove: self.promotion.model_check == ModelCheck.PENDING
    put: "False"
    test: tests/reviews/test_model_check.py::test_until_it_is_checked_the_page_and_the_api_say_so_and_a_batch_skips_it
  doubt:
    says: A condition that a draft has lost raises a doubt.
    file: reviews/checks/run.py
    remove: meaning.lost_limits,
    fails_with: ValueError
    test: tests/reviews/test_doubts.py::test_a_lost_qualifier_blocks_and_points_at_its_words
  withheld:
    says: A pack withholds an item whose conditions fail.
    file: recall/pack/conditions.py
    remove: if item.judgement.withheld else item
    put: if False else item
    test: tests/recall/test_packs.py::test_the_context_picks_the_advice_that_holds_and_the_pack_says_what_it_withheld
  printed:
    says: A pack prints an item's exclusions beside it.
    file: recall/pack/render.py
    remove: lines += [_condition("Not when", checked) for checked in item.judgement.not_when]
    put: pass
    test: tests/recall/test_packs.py::test_an_exclusion_withholds_through_an_alias_and_prose_is_only_printed
  one-off:
    says: A one-off is served only in the env where it was learned.
    file: recall/pack/item_builders.py
    remove: "if there != here:"
    put: "if False:"
    test: tests/recall/test_packs.py::test_a_one_off_is_served_only_in_its_own_env_marked_and_quoted

5:
  entry:
    says: An entry's status is read from the clock.
    file: knowledge/models/entries.py
    remove: Status.EXPIRED if overdue else Status(self.status)
    put: Status(self.status)
    test: tests/knowledge/test_versions.py::test_an_entry_stops_at_its_expiry_with_no_worker_and_the_sweep_opens_one_re_review
  entries:
    says: So is the list of live entries, from which briefings, topics and conflicts are served.
    file: knowledge/models/entries.py
    remove: ", current__expires_at__gt=timezone.now()"
    test: tests/knowledge/test_versions.py::test_an_entry_stops_at_its_expiry_with_no_worker_and_the_sweep_opens_one_re_review
  memories:
    says: So is the list of live memories.
    file: memory/models/memories.py
    remove: .exclude(expires_at__lte=timezone.now())
    test: tests/memory/test_echoes.py::test_listing_memories_serves_them_and_an_agent_is_not_shown_an_expired_one
  search:
    says: What a search finds is judged again as its row is read.
    file: recall/pack/scope.py
    remove: "entry.is_live and "
    test: tests/recall/test_search.py::test_what_expires_in_the_middle_of_a_recall_is_not_served
  copies:
    says: An agent's bare restatement expires with what it restates.
    file: memory/inherited_conditions.py
    remove: memory.expires_at = max(ends)
    put: pass
    test: tests/memory/test_echoes.py::test_a_recalled_memory_that_is_reworded_ends_when_it_would_have
  read:
    says: An agent cannot read an expired entry by its id, or export it.
    file: recall/delivery/reads.py
    remove: "not version.entry.is_live or "
    test: tests/transfer/exports/test_exports.py::test_an_agent_exports_only_what_it_could_be_served
  gateways:
    says: Nor can it through a gateway.
    file: gateways/reads.py
    remove: "if not entry.is_live:"
    put: "if False:"
    test: tests/gateways/test_promises.py::test_knowledge_keeps_to_its_workspace_its_conditions_and_its_term

6:
  pack:
    says: A pack leaves a receipt for each of its items.
    file: recall/actions/recall.py
    remove: map(Line.of, pack.items)
    put: "[]"
    test: tests/recall/test_receipts.py::test_a_receipt_lists_exactly_what_its_pack_served
  read:
    says: So does a page, a read or an export.
    file: recall/delivery/reads.py
    remove: deliver(actor, served, channel)
    put: None
    test: tests/recall/test_receipts.py::test_each_route_that_shows_the_text_leaves_a_receipt
  review:
    says: So does a review that shows a version.
    file: reviews/detail.py
    remove: deliver(actor, filter(None, [self.base, self._published_by_others()]), Channel.REVIEW)
    put: pass
    test: tests/recall/test_receipts.py::test_each_route_that_shows_the_text_leaves_a_receipt
  conflict:
    says: So does the page of a conflict, for both sides.
    file: recall/views/conflicts.py
    remove: read_versions(actor, [side.current for side in conflict.sides])
    put: pass
    test: tests/knowledge/test_trials_and_conflicts.py::test_the_page_of_a_conflict_leaves_a_receipt_for_both_sides
  gateways:
    says: So does a read through a gateway.
    file: gateways/reads.py
    remove: "[Line.of(item)._replace(passages=None) for item in items]"
    put: "[]"
    test: tests/gateways/test_mcp.py::test_reading_a_memory_makes_its_rewrite_an_echo
  correction:
    says: A reader's next pack opens with the correction.
    file: recall/actions/recall.py
    remove: corrections = corrections_for(actor, receipt.session)
    put: corrections = []
    fails_with: IndexError
    test: tests/recall/test_retraction.py::test_exactly_those_who_had_it_are_listed_corrected_and_then_shown_as_told
  echo-race:
    says: An echo that is written while its entry is retracted is flagged too.
    file: recall/handlers.py
    remove: _lock_versions({origin.document for origin in event.origins})
    put: pass
    test: tests/governance/test_isolation.py::test_an_echo_that_is_written_during_its_retraction_is_flagged
  edit-race:
    says: An edit that is under way cannot take a retraction's flag off.
    file: memory/models/memories.py
    remove: names - {"id", "flagged_for"}
    put: names - {"id"}
    test: tests/governance/test_isolation.py::test_an_edit_does_not_take_off_a_flag_that_came_while_it_was_under_way

7:
  served:
    says: A receipt notes what its owner has been served.
    file: recall/delivery/receipts.py
    remove: where article is null and not exists
    put: where false and not exists
    test: tests/memory/test_echoes.py::test_writing_a_recalled_lesson_again_is_an_echo_and_moves_nothing
  any-wording:
    says: A served lesson is known again in other words.
    file: memory/echoes.py
    remove: " | (resembled or set())"
    test: tests/memory/test_echoes.py::test_served_knowledge_in_any_wording_is_an_echo
  unsure:
    says: When it cannot be told, a sighting is an echo.
    file: memory/echoes.py
    remove: " or resembled is None"
    test: tests/memory/test_echoes.py::test_with_too_many_vectors_outstanding_to_tell_a_sighting_is_an_echo
  no-life:
    says: An echo neither extends nor revives a memory.
    file: memory/actions/remember.py
    remove: is_new or echo or
    put: is_new or
    test: tests/memory/test_echoes.py::test_an_echo_neither_extends_nor_revives
  no-place:
    says: An echo adds no place to a promotion's evidence.
    file: reviews/drafts/sources.py
    remove: each.place for each in independent
    put: each.place for each in sightings
    test: tests/reviews/test_places.py::test_echoes_add_no_place
  capture:
    says: Capture takes no lesson from what was recalled.
    file: memory/actions/capture.py
    remove: " if find not in recalled"
    test: tests/memory/test_capture.py::test_a_pack_fed_back_twenty_times_adds_no_memory_and_no_sighting
  helped:
    says: An agent's report that a lesson helped counts only once a person confirms it.
    file: recall/library/track_record.py
    remove: reporters(Result.HELPED, confirmed=True)
    put: reporters(Result.HELPED)
    test: tests/recall/test_outcomes.py::test_an_agents_helped_is_no_proof_until_a_person_confirms_it

8:
  quoting:
    says: Each line of stored text in a pack is quoted.
    file: recall/pack/render.py
    remove: f"> {line}".rstrip()
    put: line
    test: tests/recall/test_packs.py::test_stored_text_cannot_leave_its_item
  tag:
    says: Stored text cannot close the pack's frame.
    file: recall/pack/render.py
    remove: _OUR_TAG.sub("&lt;", text)
    put: text
    test: tests/recall/test_packs.py::test_stored_text_cannot_leave_its_item
  markdown:
    says: A page shows HTML in Markdown as text, and loads no image.
    file: governance/console/markup.py
    remove: '{"html": False}'
    put: '{"html": True}'
    test: tests/pages/test_console.py::test_users_text_stays_text_on_every_page
  highlights:
    says: Text is escaped where a page highlights words in it.
    file: governance/console/markup.py
    remove: <mark>{escape(part)}</mark>
    put: <mark>{part}</mark>
    test: tests/dashboard/test_finish.py::test_highlighted_words_stay_text
  spreadsheet:
    says: No cell of a spreadsheet is a formula.
    file: governance/files/spreadsheets.py
    remove: f"'{text}" if _NOT_TAKEN_AS_TEXT.match(text) else text
    put: text
    test: tests/transfer/exports/test_exports.py::test_text_stays_text_in_a_spreadsheet
  tools:
    says: A tool's own risk level decides whether a call waits for a person.
    file: assistant/tools/available.py
    remove: CallStatus.WAITING if offer.needs_confirmation else CallStatus.READY
    put: CallStatus.READY
    test: tests/assistant/test_calls.py::test_no_text_waives_a_confirmation_adds_a_tool_or_leaves_its_frame

9:
  preview:
    says: A sweep's preview changes nothing.
    file: governance/sweeps/runner.py
    remove: 'if not job.arguments["preview"]:'
    put: "if True:"
    test: tests/memory/test_sweeps.py::test_a_preview_counts_exactly_what_the_run_then_does
  undo:
    says: What a sweep has merged can be parted again.
    file: memory/sweeps.py
    remove: unmerge(actor, list(Memory.objects.merged().filter(pk__in=ids)))
    put: Memory.objects.filter(pk__in=ids)
    test: tests/memory/test_dedup.py::test_identical_texts_whose_conditions_mean_the_same_merge_with_every_sighting
  by_hand:
    says: No sweep archives what a person wrote, edited, kept or imported.
    file: memory/decay.py
    remove: .exclude(by_hand.kept())
    put: ""
    test: tests/memory/test_decay.py::test_what_a_person_wrote_edited_kept_brought_back_or_imported_outlives_every_sweep
  told:
    says: A sweep deletes only what its owner was told of a week before.
    file: memory/sweeps.py
    remove: .filter(notice_period.run_out(Cause.LONG_ARCHIVED))
    put: ""
    test: tests/memory/test_decay.py::test_an_admins_own_sweep_archives_at_once_and_says_so_but_deletes_only_after_notice
  index:
    says: Erasure reaches the index and its vectors.
    file: memory/actions/erase.py
    remove: index.remove(ids)
    put: pass
    test: tests/memory/test_erasure.py::test_nothing_of_an_erased_memory_is_left_in_any_table
  events:
    says: Erasure reaches the events that said it.
    file: memory/erasure/copies.py
    remove: events.exclude(text="").update(text="", is_redacted=True)
    put: pass
    test: tests/memory/test_capture.py::test_an_erased_memory_leaves_its_events_and_no_capture_brings_it_back
  artifacts:
    says: Erasure reaches drafts and their artifacts.
    file: reviews/erasure/copies.py
    remove: 'artifact.data |= {"title": ERASED, "statements": []}'
    put: pass
    test: tests/memory/test_erasure.py::test_a_promotion_with_no_other_source_is_emptied
  receipts:
    says: Erasure reaches the questions on receipts.
    file: recall/handlers.py
    remove: Receipt.objects.filter(pk__in=list(found_them.values_list("receipt", flat=True))).update(query="")
    put: pass
    test: tests/memory/test_erasure.py::test_nothing_of_an_erased_memory_is_left_in_any_table
  answers:
    says: Erasure reaches Ask's stored answers.
    file: assistant/handlers.py
    remove: "@handles(MemoriesErased)"
    test: tests/assistant/test_promises.py::test_erasing_a_memory_reaches_rewordings_traces_and_arguments
  uploads:
    says: Erasure reaches what was uploaded.
    file: transfer/imports/handlers.py
    remove: "@may_quote(_pages_of_items)"
    test: tests/transfer/imports/test_to_memory.py::test_an_erased_memory_is_in_no_upload_or_export_and_its_file_does_not_bring_it_back
  retry:
    says: A tombstone turns away a retry.
    file: memory/actions/remember.py
    remove: _require_not_erased(actor, written)
    put: pass
    test: tests/memory/test_erasure.py::test_no_retry_or_recapture_brings_it_back_but_its_owner_can
  restore:
    says: A restore leaves out what has a tombstone.
    file: memory/actions/restore.py
    remove: self.erased.without(memories)
    put: memories
    test: tests/governance/snapshots/test_restore_in_place.py::test_what_was_erased_stays_erased
  at_start:
    says: A restored database applies the ledger before it serves.
    file: governance/snapshots/ledger_replay.py
    remove: report.applied += _apply(actor=operator, lines=lines)
    put: pass
    test: tests/governance/snapshots/test_ledger_replay.py::test_every_loss_of_access_holds_in_a_workspace_with_no_snapshot
  ledger:
    says: The ledger erases it again on a new instance.
    file: memory/actions/erase.py
    remove: ledger.note("memory_erased", **which, tombstones=tombstones, at=timezone.now())
    put: pass
    test: tests/governance/snapshots/test_restore_whole.py::test_the_ledger_carries_later_erasures_retractions_and_revocations
  said:
    says: Erasing a session erases its words from memories and from the sources of promotions.
    file: memory/erasure/copies.py
    remove: announce(RemarksErased(actor, owner, whence, memories))
    test: tests/memory/test_remarks.py::test_erasing_the_session_erases_the_words_but_not_the_doubt_that_they_raised
  older-quotes:
    says: A job takes quotes out of the rows that the erasure itself did not read.
    file: memory/actions/erase.py
    remove: quote_search.search_all(system, readable)
    put: "()"
    test: tests/memory/test_quote_search.py::test_quotes_in_older_rows_go_by_a_job_that_then_forgets_the_words

10:
  recorded:
    says: Each action records its change, as an erasure does.
    file: memory/actions/erase.py
    remove: audit.record_all(actor, [(Verb.ERASED, memory, {}) for memory in theirs])
    put: pass
    test: tests/governance/test_audit_reading.py::test_the_page_the_api_and_the_export_filter_alike
  transaction:
    says: A change that cannot be recorded is rolled back.
    file: governance/tenancy.py
    remove: current.finish()
    put: "current.afterwards.append(_enter(scope)(current.finish)) if current.last_writes else current.finish()"
    test: tests/governance/test_audit.py::test_a_change_that_cannot_be_recorded_does_not_happen
  chain:
    says: A record's hash covers the hash before it.
    file: governance/audit/chain.py
    remove: "[previous, *hashed_fields(link).values()]"
    put: "[*hashed_fields(link).values()]"
    test: tests/governance/test_audit_reading.py::test_the_documented_recipe_verifies_an_export_and_catches_tampering
  verifying:
    says: Verifying computes each hash again.
    file: governance/audit/chain.py
    remove: " or link.hash != _digest(link, previous=previous)"
    test: tests/governance/test_audit.py::test_verifying_finds_where_the_chain_was_tampered_with
  append-only:
    says: The database refuses to change or delete a record.
    file: governance/migrations/0001_initial.py
    remove: RAISE EXCEPTION 'The audit log is append-only.';
    put: RETURN NULL;
    test: tests/governance/test_audit.py::test_the_database_keeps_the_log_append_only
  no-text:
    says: The log takes no free text.
    file: governance/audit/chain.py
    remove: "case None | bool() | int():"
    put: "case None | bool() | int() | str():"
    test: tests/governance/test_audit.py::test_the_log_takes_no_free_text
