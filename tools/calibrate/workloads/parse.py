"""An interpreter workload with a fixed amount of work."""
import ast, difflib, inspect, json, re, zlib

source = inspect.getsource(difflib)
for _ in range(6):
    words = re.findall(r"\w+", ast.dump(ast.parse(source)))
    zlib.compress(json.dumps(sorted(words, key=str.lower)).encode())
    difflib.SequenceMatcher(None, source[:1500], source[700:2200]).ratio()
