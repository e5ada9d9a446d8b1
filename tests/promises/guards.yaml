# The guards of each promise. With the code in `remove` replaced by `put` (or by nothing), the test that is marked
# `@pytest.mark.guards("3.gate")` must fail: by an assertion, or else by the exception in `fails_with`.
# `remove` is looked for in all of the source, by its shape and most of its names. docs/promises.md says how to run them.

1:
  orm:
    says: The ORM adds the workspace to every query.
    remove: .filter(workspace=CurrentWorkspace())
  saving:
    says: The ORM refuses to save another workspace's row.
    remove: getattr(model_instance, self.attname) not in (None, current)
    put: 'False'
    fails_with: IntegrityError
  statements:
    says: Prepared statements, which go round the ORM, name the workspace themselves.
    remove: array(select id from knowledge_collection where workspace_id = %(workspace)s),
    put: array(select id from knowledge_collection),
  row-security:
    says: Row-level security binds even the tables' owner.
    remove: ', force row level security'
  foreign-keys:
    says: A foreign key includes the workspace.
    remove: |-
      (workspace_id, "{column}") '
              'references "{target}" (workspace_id, id)
    put: ("{column}") references "{target}" (id)
  connection:
    says: A connection forgets its workspace when the transaction ends.
    remove: select set_config('app.workspace', %s, true), set_config('app.person', %s, true),
    put: select set_config('app.workspace', %s, false), set_config('app.person', %s, true),

2:
  owner:
    says: A person sees only their own memories, even as an admin.
    remove: |-
      own = self.filter(owner=actor.member)
              return own.filter(audience__in=audiences_of(actor)) if actor.agent else own
    put: |-
      own = self.all()
              return own.filter(audience__in=audiences_of(actor)) if actor.agent else own
  agent:
    says: An agent sees only what it wrote and what its owner wrote or opened.
    remove: own.filter(audience__in=audiences_of(actor)) if actor.agent else own
    put: own
  recall:
    says: A recall searches only the caller's audiences.
    remove: audiences = [member.pk, *([actor.agent.pk] if actor.agent else agents)]
    put: audiences = [member.pk, *(agents)]
  drafts:
    says: Reviewers see a promotion only once it is submitted.
    remove: visible |= reviewable & Q(submitted_at__isnull=False)
    put: visible |= reviewable
  excerpts:
    says: A source that is narrowed to an excerpt loses its quote too.
    remove: memory.quote if is_whole and not any(each in memory.quote for each in held_back) else ""
    put: memory.quote
  dedup:
    says: Identical texts are merged only inside one audience.
    remove: 'lambda memory: (memory.audience, memory.text_digest)'
    put: 'lambda memory: memory.text_digest'
  statistics:
    says: Term statistics come only from what the caller may read.
    remove: and corpus_id = c.id and term = t
    put: and term = t
  revoked:
    says: A write that is under way does not commit after its key or its member's rights have ended.
    remove: current_transaction().last_checks.append(partial(require_same_rights, actor))
    put: pass

3:
  gate:
    says: A promotion publishes only when every rule that binds it is met.
    remove: return is_signed and not (self.blocking_doubts or self.unseconded or self.out_of_date)
    put: return not (self.blocking_doubts or self.unseconded or self.out_of_date)
  own-answer:
    says: A contributor's answer to a blocking doubt counts only once someone else has signed with it before them.
    remove: return is_signed and not (self.blocking_doubts or self.unseconded or self.out_of_date)
    put: return is_signed and not (self.blocking_doubts or self.out_of_date)
  people:
    says: No agent can hold the scope that signs.
    remove: Scope.REMEMBER, Scope.PROPOSE}
    put: Scope.REMEMBER, Scope.PROPOSE, Scope.REVIEW}
  right:
    says: A signer counts only while they hold the right.
    remove: self.signers & self.eligible
    put: self.signers
  revision:
    says: A sign-off names the revision that its signer read.
    remove: number is not None and number != self.current.number
    put: 'False'
  edit:
    says: Only the current revision's sign-offs count, so any edit clears them.
    remove: self.promotion.current.signoffs.select_related
    put: SignOff.objects.filter(revision__promotion=self.promotion).select_related
  auto-off:
    says: Auto-publishing does nothing until it is turned on.
    remove: 'if passes and auto.mode == Mode.ON:'
    put: 'if passes:'
  low-risk:
    says: It can be turned on only for a low-risk collection.
    remove: |-
      require_browser_if_policy_does(actor)
              if not auto.is_low_risk:
    put: |-
      require_browser_if_policy_does(actor)
              if False:
    fails_with: IntegrityError
  auto-asks:
    says: It never publishes an entry that makes agents ask first.
    remove: not promotion.current.ask_first
    put: 'True'
  auto-marked:
    says: A pack marks what was auto-published.
    remove: 'if signers else "Auto-published: no person has reviewed it"'
  help-marked:
    says: A pack marks the built-in help.
    remove: ', "Seconded''s built-in help, not signed by your team"'

4:
  capture:
    says: Capture attaches what was said turns earlier to the lesson.
    remove: return with_qualifiers(lesson, qualifiers)
    put: return lesson
  restating:
    says: An agent's bare restatement of what it was served inherits its conditions.
    remove: memory.applies_when, memory.not_when = original.applies_when, original.not_when
    put: pass
  draft:
    says: A draft takes on its sources' exclusions, as it does their other conditions.
    remove: |-
      not_when=common([source.not_when for source in sources]),
          )
    put: |-
      not_when=[],
          )
  said:
    says: A pack prints what the person said around a memory, wherever it may not hold.
    remove: () if there.is_plainly_here else words_to_print(memory)
    put: ()
  narrow:
    says: A draft starts with the project and the env in which its sources were learned.
    remove: learned_under(texts, actor.workspace.aliases)
    put: '[]'
  widening:
    says: Removing such a condition raises a blocking doubt.
    remove: |-
      widening.widenings,
          widening.one_offs,
    put: widening.one_offs,
    fails_with: ValueError
  one-off-source:
    says: Any one-off source raises a blocking doubt.
    remove: |-
      widening.widenings,
          widening.one_offs,
    put: widening.widenings,
    fails_with: ValueError
  unchecked:
    says: A batch skips a revision that the entailment model has yet to check.
    remove: self.promotion.model_check == ModelCheck.PENDING
    put: 'False'
  doubt:
    says: A condition that a draft has lost raises a doubt.
    remove: |-
      meaning.lost_conditions,
          meaning.ignored_remarks,
    put: meaning.ignored_remarks,
    fails_with: ValueError
  withheld:
    says: A pack withholds an item whose conditions fail.
    remove: |-
      if item.judgement.withheld
                  else item
    put: if False else item
  printed:
    says: A pack prints an item's exclusions beside it.
    remove: _condition("Not when", checked) for checked in item.judgement.not_when
    put: '"" for checked in ()'
  one-off:
    says: A one-off is served only in the env where it was learned.
    remove: |-
      if there != here:
              there, here = (f"env={env}" if env else "env is not set" for env in (there, here))
    put: |-
      if False:
              there, here = (f"env={env}" if env else "env is not set" for env in (there, here))

5:
  entry:
    says: An entry's status is read from the clock.
    remove: Status.EXPIRED if overdue else Status(self.status)
    put: Status(self.status)
  entries:
    says: So is the list of live entries, from which briefings, topics and conflicts are served.
    remove: |-
      """The clock decides, not the sweep, so expiry holds with every worker stopped."""
              return self.filter(status__in=IN_SERVICE, current__expires_at__gt=timezone.now())
    put: |-
      """The clock decides, not the sweep, so expiry holds with every worker stopped."""
              return self.filter(status__in=IN_SERVICE)
  memories:
    says: So is the list of live memories.
    remove: return self.at_hand().filter(flagged_for=None).exclude(expires_at__lte=timezone.now())
    put: return self.at_hand().filter(flagged_for=None)
  search:
    says: What a search finds is judged again as its row is read.
    remove: 'if entry.is_live and entry.allows(actor.member, Right.VIEW):'
    put: 'if entry.allows(actor.member, Right.VIEW):'
  copies:
    says: An agent's bare restatement expires with what it restates.
    remove: memory.expires_at = max(ends)
    put: pass
  read:
    says: An agent cannot read an expired entry by its id, or export it.
    remove: not version.entry.is_live or
  gateways:
    says: Nor can it through a gateway.
    remove: |-
      def _entry_as_served(actor: Actor, entry: Entry, context: Context) -> Item:
          if not entry.is_live:
    put: |-
      def _entry_as_served(actor: Actor, entry: Entry, context: Context) -> Item:
          if False:
  triggers:
    says: A hook reads a trigger's expiry from its own clock, with the server away.
    remove: listing["entries"][number])["until"] > time.time()
    put: listing["entries"][number])

6:
  pack:
    says: A pack leaves a receipt for each of its items.
    remove: map(ReceiptLine.of, pack.items)
    put: '[]'
  read:
    says: So does a page, a read or an export.
    remove: record_delivery(actor, served, channel)
    put: None
  review:
    says: So does a review that shows a version.
    remove: record_delivery(actor, filter(None, [self.base, self._published_by_others()]), Channel.REVIEW)
    put: pass
  conflict:
    says: So does the page of a conflict, for both sides.
    remove: read_versions(actor, [side.current for side in conflict.sides])
    put: pass
  gateways:
    says: So does a read through a gateway.
    remove: '[ReceiptLine.of(item)._replace(passages=None) for item in items]'
    put: '[]'
  correction:
    says: A reader's next pack opens with the correction.
    remove: corrections = corrections_for(actor, receipt.session)
    put: corrections = []
    fails_with: IndexError
  echo-race:
    says: An echo that is written while its entry is retracted is flagged too.
    remove: _lock_versions({origin.document for origin in event.origins})
    put: pass
  edit-race:
    says: An edit that is under way cannot take a retraction's flag off.
    remove: names - {"id", "flagged_for"}
    put: names - {"id"}
  offline:
    says: A title that a hook showed without the server gets its receipt afterwards.
    remove: server.post("/triggers/warnings", warning)
    put: pass

7:
  served:
    says: A receipt notes what its owner has been served.
    remove: where article is null and not exists
    put: where false and not exists
  any-wording:
    says: A served lesson is known again in other words.
    remove: origins = repeated | (resembled or set())
    put: origins = repeated
  unsure:
    says: When it cannot be told, a sighting is an echo.
    remove: return Echo(frozenset(origins), is_by_resemblance=not repeated) if origins or resembled is None else None
    put: return Echo(frozenset(origins), is_by_resemblance=not repeated) if origins else None
  no-life:
    says: An echo neither extends nor revives a memory.
    remove: is_fresh = not (is_new or echo or occasions.was_imported(sighting))
    put: is_fresh = not (is_new or occasions.was_imported(sighting))
  no-place:
    says: An echo adds no place to a promotion's evidence.
    remove: source.places = sorted({each.place for each in independent if each.place})
    put: source.places = sorted({each.place for each in sightings if each.place})
  capture:
    says: Capture takes no lesson from what was recalled.
    remove: each for each in taught.found if each[0] not in recalled
    put: each for each in taught.found
  helped:
    says: An agent's report that a lesson helped counts only once a person confirms it.
    remove: reporters(Result.HELPED, confirmed=True)
    put: reporters(Result.HELPED)

8:
  quoting:
    says: Each line of stored text in a pack is quoted.
    remove: return [f"> {line}".rstrip() for line in _defused(text).splitlines()]
    put: return [line for line in _defused(text).splitlines()]
  tag:
    says: Stored text cannot close the pack's frame.
    remove: _OUR_TAG.sub("&lt;", text)
    put: text
  markdown:
    says: A page shows HTML in Markdown as text, and loads no image.
    remove: '_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"]).disable("image")'
    put: '_MARKDOWN = MarkdownIt("commonmark", {"html": True}).enable(["table", "strikethrough"]).disable("image")'
  highlights:
    says: Text is escaped where a page highlights words in it.
    remove: <mark>{escape(part)}</mark>
    put: <mark>{part}</mark>
  spreadsheet:
    says: No cell of a spreadsheet is a formula.
    remove: f"'{text}" if _NOT_TAKEN_AS_TEXT.match(text) else text
    put: text
  tools:
    says: A tool's own risk level decides whether a call waits for a person.
    remove: CallStatus.WAITING if offer.needs_confirmation else CallStatus.READY
    put: CallStatus.READY

9:
  preview:
    says: A sweep's preview changes nothing.
    remove: 'if not job.arguments["preview"]:'
    put: 'if True:'
  undo:
    says: What a sweep has merged can be parted again.
    remove: unmerge(actor, list(Memory.objects.merged().filter(pk__in=ids)))
    put: Memory.objects.filter(pk__in=ids)
  by_hand:
    says: No sweep archives what a person wrote, edited, kept or imported.
    remove: .filter(_OWNER_CAN_ANSWER).exclude(person_written.own_work())
    put: .filter(_OWNER_CAN_ANSWER)
  told:
    says: A sweep deletes only what its owner was told of a week before.
    remove: .filter(notice_period.notice_has_ended(Cause.LONG_ARCHIVED))
  index:
    says: Erasure reaches the index and its vectors.
    remove: |-
      index.remove(ids)
              Served.objects.filter(owner=search.owner, document__in=ids).delete()
    put: |-
      pass
              Served.objects.filter(owner=search.owner, document__in=ids).delete()
  events:
    says: Erasure reaches the events that said it.
    remove: events.exclude(text="").update(text="", is_redacted=True)
    put: pass
  artifacts:
    says: Erasure reaches drafts and their artifacts.
    remove: 'artifact.data |= {"title": ERASED, "statements": []}'
    put: pass
  receipts:
    says: Erasure reaches the questions on receipts.
    remove: Receipt.objects.filter(pk__in=list(found_them.values_list("receipt", flat=True))).update(query="")
    put: pass
  answers:
    says: Erasure reaches Ask's stored answers.
    remove: blank_with_neighbours(event.actor, own.filter(pk__in=[pk for (pk,) in served]), event.search.eraser)
  uploads:
    says: Erasure reaches what was uploaded.
    remove: |-
      @erases_quotes(_pages_of_items)
      def erase_from_items(search: Search, page: Page) -> None:
    put: 'def erase_from_items(search: Search, page: Page) -> None:'
  retry:
    says: A tombstone turns away a retry.
    remove: _require_not_erased(actor, written)
    put: pass
  restore:
    says: A restore leaves out what has a tombstone.
    remove: self.erased.without(memories)
    put: memories
  at_start:
    says: A restored database applies the ledger before it serves.
    remove: report.applied += _apply(actor=operator, lines=lines)
    put: pass
  ledger:
    says: The ledger erases it again on a new instance.
    remove: ledger.note("memory_erased", **which, tombstones=tombstones, at=timezone.now())
    put: pass
  said:
    says: Erasing a session erases its words from memories and from the sources of promotions.
    remove: announce(RemarksErased(actor, owner, whence, memories))
  older-quotes:
    says: A job takes quotes out of the rows that the erasure itself did not read.
    remove: quote_search.search_all(system, readable)
    put: ()

10:
  recorded:
    says: Each action records its change, as an erasure does.
    remove: audit.record_all(actor, [(Verb.ERASED, memory, {}) for memory in theirs])
    put: pass
  transaction:
    says: A change that cannot be recorded is rolled back.
    remove: |-
      elif not joined:
                      current.finish()
    put: |-
      elif not joined:
                      current.afterwards.append(_enter(scope)(current.finish)) if current.last_writes else current.finish()
  chain:
    says: A record's hash covers the hash before it.
    remove: '[previous, *hashed_fields(link).values()]'
    put: '[*hashed_fields(link).values()]'
  verifying:
    says: Verifying computes each hash again.
    remove: or link.hash != _digest(link, previous=previous)
  append-only:
    says: The database refuses to change or delete a record.
    remove: |-
      sql=pgtrigger.compiler.UpsertTriggerSql(
                          func="RAISE EXCEPTION 'The audit log is append-only.';",
    put: |-
      sql=pgtrigger.compiler.UpsertTriggerSql(
                          func="RETURN NULL;",
  no-text:
    says: The log takes no free text.
    remove: 'case None | bool() | int():'
    put: 'case None | bool() | int() | str():'
