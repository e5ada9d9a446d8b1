from assistant.loop import answer_question

__all__ = ["answer_question"]
