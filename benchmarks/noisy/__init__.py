"""A Mac as people have them: public notes, mail and chats, a flood of machine mail, and a life with known answers."""
