"""Reading HCL that `terraform fmt` has laid out, and the keys that a module reads from each of its variables."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

CODE_TOKEN = re.compile(r'(?:#|//)[^\n]*|/\*.*?\*/|[^"{}#/]+|.', re.DOTALL)
LITERAL_TOKEN = re.compile(r'\\.|\$\$\{|%%\{|[$%]\{|[^"\\$%]+|.', re.DOTALL)

# The keys that are read from a value, with `*` for any item. `None` is a value that is used whole.
Shape = dict[str, "Shape"] | None
# Beside `*`, these keys say that a type takes only a map, or only a list.
MAP = "{}"
LIST = "[]"
# The top-level blocks of a module, by its path from the one that calls it.
Loader = Callable[[str], list["Block"]]


@dataclass
class Block:
    kind: str
    labels: list[str]
    attributes: dict[str, str] = field(default_factory=dict)
    blocks: list["Block"] = field(default_factory=list)


def plain(text: str) -> str:
    """With no comments, and no brackets in the literal parts of strings."""
    kept = []
    inside: list[str] = []
    position = 0
    while position < len(text):
        is_literal = inside[-1:] == ['"']
        found = (LITERAL_TOKEN if is_literal else CODE_TOKEN).match(text, position)
        assert found
        token, position = found[0], found.end()
        if token == ('"' if is_literal else "}"):
            inside.pop()
        elif token in (("${", "%{") if is_literal else ('"', "{")):
            inside.append(token)
        elif is_literal:
            token = re.sub(r'[][(){}"]', "_", token)
        elif token.startswith(("#", "//", "/*")):
            continue
        kept.append(token)
    return "".join(kept)


def is_open(text: str) -> bool:
    return sum(map(text.count, "([{")) > sum(map(text.count, ")]}"))


def parse(text: str) -> list[Block]:
    # Of a heredoc, only the names in it matter.
    names = r"\b(?:var|each|local)\.[\w.]+"
    text = re.sub(r"(?ms)<<-?(\w+)\n(.*?)^\s*\1$", lambda found: f"text({re.findall(names, found[2])})", text)
    stack = [Block("", [])]
    attribute = None
    for line in map(str.strip, plain(text).splitlines()):
        if not line:
            continue
        if attribute and is_open(stack[-1].attributes[attribute]):
            stack[-1].attributes[attribute] += "\n" + line
        elif found := re.match(r"([\w-]+)\s*= (.*)", line):
            attribute = found[1]
            stack[-1].attributes[attribute] = found[2]
        elif line == "}":
            attribute = None
            stack.pop()
        elif found := re.fullmatch(r'(\w+)((?: "?[\w-]+"?)*) \{(\s*\})?', line):
            attribute = None
            block = Block(found[1], found[2].replace('"', "").split())
            stack[-1].blocks.append(block)
            if not found[3]:
                stack.append(block)
        else:
            raise ValueError(f"not as `terraform fmt` writes it: {line}")
    return stack[0].blocks


def merged(one: Shape, other: Shape) -> Shape:
    if one is None or other is None:
        return None
    return {key: merged(one.get(key, {}), other.get(key, {})) for key in one | other}


def of_type(text: str) -> Shape:
    """An object type drops every attribute that it does not name."""
    tokens = re.findall(r'"[^"]*"|[\w-]+|\S', text)[::-1]

    def skip_to_bracket() -> None:
        depth = 0
        while depth or tokens[-1] != ")":
            token = tokens.pop()
            depth += (token in "([{") - (token in ")]}")
        tokens.pop()

    def read() -> Shape:
        name = tokens.pop()
        if not tokens or tokens[-1] != "(":
            return None
        tokens.pop()
        shape: Shape = None
        if name == "object":
            tokens.pop()
            shape = {}
            while (key := tokens.pop()) != "}":
                if key != ",":
                    tokens.pop()
                    shape[key.strip('"')] = read()
        elif name == "optional":
            shape = read()
        elif name != "tuple" and (inner := read()):
            shape = {"*": inner, MAP if name == "map" else LIST: None}
        skip_to_bracket()
        return shape

    return read()


def of_variable(name: str, module: list[Block], load: Loader) -> Shape:
    """By its type, or for one with no object in its type, by what the module does with it."""
    declared = (block for block in module if block.kind == "variable" and block.labels == [name])
    written = next(declared).attributes.get("type", "any")
    if "object" in written or "any" not in written:
        return of_type(written)
    return reads(f"var.{name}", [block for block in module if block.kind != "variable"], load)


def reads(name: str, blocks: list[Block], load: Loader) -> Shape:
    shape: Shape = {}
    for block in blocks:
        for attribute, text in block.attributes.items():
            for path, before, after in occurrences(name, text):
                found = use(block, attribute, before, after, load)
                for key in reversed(path):
                    found = {key: found}
                shape = merged(shape, found)
        shape = merged(shape, reads(name, block.blocks, load))
    return shape


def occurrences(name: str, text: str) -> Iterator[tuple[list[str], str, str]]:
    """Each as the keys that follow the name, and the text before and after them."""
    if name not in text:
        return
    for found in re.finditer(rf'(?<![\w.]){re.escape(name)}(?![\w-])((?:\.[\w-]+|\["[\w-]+"\])*)', text):
        path = re.findall(r"[\w-]+", found[1])
        before, after = text[: found.start()], text[found.end() :]
        if before.endswith("lookup(") and (key := re.match(r', "([\w-]+)"', after)):
            yield [*path, key[1]], before.removesuffix("lookup(") + "try(", after[key.end() :]
        else:
            yield path, before, after


def use(block: Block, attribute: str, before: str, after: str, load: Loader) -> Shape:
    """What is read from a value that stands between two texts of an attribute."""
    is_counted = re.search(r"length\((try\()?$", before) and after.startswith((")", ","))
    if is_counted or re.match(r" [!=]= null", after):
        return {}
    # Past its condition, the expression must hand the value on as it is: alone, as the one item of a list, or filtered.
    text = (before + "VALUE" + after).split(" ? ")[-1]
    loop = re.fullmatch(r"\{ for (\w+), (\w+) in (.*) : \1 => \2(?: if (.*))? \}", text, flags=re.DOTALL)
    handed = loop[3] if loop else text
    is_plain = set(re.findall(r"(\w+)\(", handed)) <= {"try", "lookup", "merge"} and not re.search(r"=|\bfor\b", handed)
    if "VALUE" not in handed or not is_plain or after.startswith(("[", ".")):
        return None
    is_wrapped = bool(re.search(r"\[(try\()?$", before))
    if attribute == "for_each":
        iterator = block.attributes.get("iterator", block.labels[0]) if block.kind == "dynamic" else "each"
        inside = Block(block.kind, block.labels, block.attributes | {"for_each": ""}, block.blocks)
        item = reads(f"{iterator}.value", [inside], load)
        if loop and loop[4]:
            item = merged(item, reads(loop[2], [Block("", [], {"if": loop[4]})], load))
        return item if is_wrapped else {"*": item}
    source = block.attributes.get("source", "").strip('"')
    if block.kind == "module" and source.startswith(".") and not is_wrapped and not loop:
        return of_variable(attribute, load(source), lambda inner: load(f"{source}/{inner}"))
    return None
