"""The benchmark's work for python3: strings, dictionaries, sorting, JSON and floating point."""

import collections
import json
import math
import re


def make_words(count):
    state = 1
    for _ in range(count):
        state = (state * 1103515245 + 12345) % 2**31
        yield "".join("etaoinsh"[state >> shift & 7] for shift in range(16, 22 + state % 10, 3))


text = " ".join(make_words(60000))
counts = collections.Counter(re.findall(r"[a-z]+", text))
rows = [{"word": word, "count": count} for word, count in counts.items()]
rows = sorted(json.loads(json.dumps(rows)), key=lambda row: (-row["count"], row["word"]))
total = sum(counts.values())
entropy = -sum(math.log2(counts[word] / total) for word in text.split()) / total
print(total, len(rows), rows[0], f"{entropy:.6f}")
