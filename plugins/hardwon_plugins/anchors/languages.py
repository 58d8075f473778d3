"""The node types of each tree-sitter grammar. Stored fingerprints depend on these tables."""

from hardwon.kernel import Value, replace

Kinds = frozenset[str]


def _kinds(words: str) -> Kinds:
    return frozenset(words.split())


class Language(Value, kw_only=True):
    """A tree-sitter grammar, and the node types that need special handling.

    Attributes:
        name: The name that is stored in fingerprints.
        package: The distribution that holds the grammar.
        entry: The function of that package that returns it.
        family: Code can move between the languages of one family.
        suffixes: The file suffixes that it parses.
        definitions: Nodes that define a symbol.
        variables: Nodes that define a symbol outside functions, or if their value is a function.
        expressions: Values that may have a name, which does not qualify the names inside them.
        containers: Nodes that define nothing, but qualify the names inside them.
        wrappers: Parent nodes that count as part of their only definition.
        leading: Preceding siblings, such as decorators, that count as part of a definition.
        tests: Functions that define a test, named by their first argument.
        grouping: Nodes whose parentheses the tree makes redundant.
        tuples: Nodes that a comma makes into a tuple.
        strings: Literals that are compared by their value.
        verbatim: Nodes that are compared by their exact text.
        prose: Nodes that are compared by their words.
        unordered: Siblings that formatters sort.
        optional: Tokens that do not affect the meaning.
        declarers: Ancestors whose keywords, such as `export`, count as part of a definition.
        earlier: The language with its first rules, for the fingerprints that those made.
    """

    name: str
    package: str
    entry: str = "language"
    family: str
    suffixes: Kinds
    definitions: Kinds
    variables: Kinds = frozenset()
    expressions: Kinds = frozenset()
    containers: Kinds = frozenset()
    wrappers: Kinds = frozenset()
    leading: Kinds = frozenset()
    tests: Kinds = frozenset()
    grouping: Kinds = frozenset({"parenthesized_expression"})
    tuples: Kinds = frozenset()
    strings: Kinds = frozenset()
    verbatim: Kinds = frozenset()
    prose: Kinds = frozenset()
    unordered: Kinds = frozenset()
    optional: Kinds = frozenset({","})
    declarers: Kinds = frozenset()
    earlier: "Language | None" = None


def _revised(first: Language, strings: str, declarers: str) -> Language:
    second = replace(first, name=f"{first.name}2", earlier=first)
    return replace(second, strings=_kinds(strings), declarers=_kinds(declarers))


_PYTHON = Language(
    name="python",
    package="tree-sitter-python",
    family="python",
    suffixes=_kinds("py pyi pyw"),
    definitions=_kinds("function_definition class_definition type_alias_statement"),
    variables=_kinds("assignment"),
    wrappers=_kinds("decorated_definition"),
    grouping=_kinds(
        "parenthesized_expression tuple tuple_pattern with_clause import_from_statement"
        " future_import_statement"
    ),
    tuples=_kinds("tuple tuple_pattern expression_list pattern_list subscript"),
    strings=_kinds("string concatenated_string"),
    verbatim=_kinds("format_specifier"),
    unordered=_kinds("import_statement import_from_statement"),
    optional=_kinds(", ;"),
)
_JAVASCRIPT = Language(
    name="javascript",
    package="tree-sitter-javascript",
    family="javascript",
    suffixes=_kinds("js jsx mjs cjs"),
    definitions=_kinds(
        "function_declaration generator_function_declaration class_declaration method_definition"
        " field_definition function_signature method_signature abstract_method_signature"
        " abstract_class_declaration interface_declaration type_alias_declaration enum_declaration"
        " internal_module public_field_definition property_signature"
    ),
    variables=_kinds("variable_declarator pair assignment_expression"),
    expressions=_kinds("function_expression generator_function"),
    wrappers=_kinds("lexical_declaration variable_declaration"),
    leading=_kinds("decorator"),
    tests=_kinds("describe context suite it test"),
    grouping=_kinds("parenthesized_expression parenthesized_type"),
    strings=_kinds("string"),
    verbatim=_kinds("string_fragment regex_pattern"),
    prose=_kinds("jsx_text"),
    unordered=_kinds("import_specifier"),
    optional=_kinds(", ;"),
)
_TYPESCRIPT = replace(
    _JAVASCRIPT,
    name="typescript",
    package="tree-sitter-typescript",
    entry="language_typescript",
    suffixes=_kinds("ts mts cts"),
)
_TSX = replace(_TYPESCRIPT, name="tsx", entry="language_tsx", suffixes=_kinds("tsx"))
_GO = Language(
    name="go",
    package="tree-sitter-go",
    family="go",
    suffixes=_kinds("go"),
    definitions=_kinds(
        "function_declaration method_declaration type_spec type_alias method_elem field_declaration"
    ),
    variables=_kinds("const_spec var_spec"),
    grouping=_kinds("parenthesized_expression parenthesized_type parameter_list"),
    verbatim=_kinds("interpreted_string_literal raw_string_literal rune_literal"),
    unordered=_kinds("import_spec"),
    optional=_kinds(", ;"),
)
_RUST = Language(
    name="rust",
    package="tree-sitter-rust",
    family="rust",
    suffixes=_kinds("rs"),
    definitions=_kinds(
        "function_item function_signature_item struct_item enum_item union_item trait_item mod_item"
        " type_item const_item static_item macro_definition enum_variant field_declaration"
    ),
    containers=_kinds("impl_item"),
    leading=_kinds("attribute_item"),
    tuples=_kinds("tuple_expression tuple_type tuple_pattern"),
    verbatim=_kinds("string_literal raw_string_literal char_literal"),
    unordered=_kinds("use_declaration mod_item extern_crate_declaration"),
)
_JAVA = Language(
    name="java",
    package="tree-sitter-java",
    family="java",
    suffixes=_kinds("java"),
    definitions=_kinds(
        "class_declaration interface_declaration enum_declaration record_declaration"
        " annotation_type_declaration method_declaration constructor_declaration"
        " compact_constructor_declaration enum_constant"
    ),
    variables=_kinds("variable_declarator"),
    wrappers=_kinds("field_declaration constant_declaration"),
    grouping=_kinds("parenthesized_expression inferred_parameters"),
    verbatim=_kinds("string_literal character_literal"),
    unordered=_kinds("import_declaration"),
)
_C = Language(
    name="c",
    package="tree-sitter-c",
    family="c",
    suffixes=_kinds("c"),
    definitions=_kinds(
        "function_definition struct_specifier union_specifier enum_specifier class_specifier"
        " type_definition alias_declaration namespace_definition concept_definition"
        " preproc_def preproc_function_def field_declaration enumerator"
    ),
    variables=_kinds("declaration"),
    wrappers=_kinds("template_declaration"),
    tests=_kinds("TEST TEST_F TEST_P TYPED_TEST"),
    strings=_kinds("string_literal concatenated_string"),
    verbatim=_kinds("raw_string_literal char_literal"),
    unordered=_kinds("preproc_include using_declaration"),
)
_CPP = replace(
    _C, name="cpp", package="tree-sitter-cpp", suffixes=_kinds("cc cpp cxx h hh hpp hxx")
)
_CSHARP = Language(
    name="csharp",
    package="tree-sitter-c-sharp",
    family="csharp",
    suffixes=_kinds("cs"),
    definitions=_kinds(
        "class_declaration struct_declaration interface_declaration enum_declaration"
        " record_declaration delegate_declaration method_declaration constructor_declaration"
        " property_declaration event_declaration local_function_statement enum_member_declaration"
    ),
    variables=_kinds("variable_declarator"),
    wrappers=_kinds("variable_declaration field_declaration event_field_declaration"),
    verbatim=_kinds("string_literal verbatim_string_literal string_content character_literal"),
    tuples=_kinds("array_rank_specifier"),
    prose=_kinds("raw_string_content"),
    unordered=_kinds("using_directive"),
)
_RUBY = Language(
    name="ruby",
    package="tree-sitter-ruby",
    family="ruby",
    suffixes=_kinds("rb rake gemspec gemfile rakefile"),
    definitions=_kinds("method singleton_method class module"),
    variables=_kinds("assignment"),
    tests=_kinds("describe context it test"),
    grouping=_kinds("parenthesized_statements argument_list method_parameters"),
    tuples=_kinds("left_assignment_list block_parameters"),
    strings=_kinds("string chained_string"),
    verbatim=_kinds("string_content"),
    prose=_kinds("heredoc_content"),
    optional=_kinds(", ; then"),
)

_DECLARERS = "export_statement ambient_declaration lexical_declaration variable_declaration"
_GO_STRINGS = "interpreted_string_literal raw_string_literal"
_ALL = (
    *(_PYTHON, _RUST, _JAVA, _C, _CPP, _CSHARP, _RUBY),
    *(_revised(x, "string template_string", _DECLARERS) for x in (_JAVASCRIPT, _TYPESCRIPT, _TSX)),
    _revised(_GO, _GO_STRINGS, "const_declaration var_declaration var_spec_list"),
)
LANGUAGES = {suffix: language for language in _ALL for suffix in language.suffixes}
