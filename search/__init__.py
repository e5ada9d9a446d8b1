"""Text in, ranked ids out. It knows documents and corpora by id, and nothing of what they are or who may read them.

Start at `index`, which writes, and `query`, which reads.

    Writing         passages, index; then in a worker, tasks and vectors
    Reading         questions (with periods, spelling, synonyms), candidates, nearest, keywords, ranking
    The deep pass   deepening, reranking
    Comparing       similarity (on the same matter?), likeness, conflicts and lookalikes (a repeat, or the opposite?)
    Models          embedders (which one is in use), embedding/ (fetching and running one), entailment/, language_model
"""
