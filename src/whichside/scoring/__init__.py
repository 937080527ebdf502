"""From the machine's codes, people's answers and choices to responses. No SQL, and no files.

judged ──▶ standing (+ verdicts, mirroring) ──▶ join (+ choices) ──▶ values, frames
"""
