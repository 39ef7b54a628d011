//! The index against a real SQLite file in every state.
