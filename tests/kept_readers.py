"""The process that reads files takes half a second to start, and longer with the recogniser. The tests share a few."""

import os
from collections import defaultdict

from pomona.system.child import Child


class KeptReaders:
    """Called in place of `Child`. It lends real processes, and ends any that has failed or hung."""

    def __init__(self):
        self._idle = defaultdict(list)

    def __call__(self, *, low_priority):
        environ = frozenset(each for each in os.environ.items() if each[0] != "PYTEST_CURRENT_TEST")
        idle = self._idle[low_priority, environ]
        try:
            return idle.pop()
        except IndexError:
            return _Lent(idle, low_priority)

    def close(self):
        for idle in self._idle.values():
            while idle:
                Child.close(idle.pop())


class _Lent(Child):
    def __init__(self, idle, low_priority):
        super().__init__(low_priority=low_priority)
        self._idle, self._fit = idle, True

    def start(self, *call):
        self._fit = False
        super().start(*call)

    def result(self):
        result = super().result()
        self._fit = True
        return result

    def close(self):
        if self._fit:
            self._idle.append(self)
        else:
            super().close()
