# Which of tree-sitter's node kinds, in any of the grammars, each reader in lower_*.py reads.
# A kind that is not listed is read as a block of its children.
skip: >-
  comment line_comment block_comment php_tag php_end_tag preproc_include preproc_function_def
  package_declaration package_clause attribute_item
  attribute_list modifiers modifier type_arguments type_argument_list type_parameters
  mutable_specifier type_declaration type_definition type_annotation interface_declaration
  type_alias_declaration ambient_declaration function_signature method_signature
  abstract_method_signature index_signature accessibility_modifier
name: >-
  identifier name variable_name this self type_identifier field_identifier predefined_type
  shorthand_property_identifier_pattern implicit_parameter qualified_identifier scoped_identifier
  scoped_type_identifier qualified_name qualified_type generic_name generic_type template_function
  template_type class_constant_access_expression relative_scope dotted_name primitive_type
  slice_type
number: >-
  integer float number number_literal integer_literal real_literal float_literal int_literal
  decimal_integer_literal hex_integer_literal octal_integer_literal binary_integer_literal
  decimal_floating_point_literal true false boolean boolean_literal none null nil null_literal
  nullptr undefined
string: >-
  string string_literal raw_string_literal interpreted_string_literal verbatim_string_literal
  template_string encapsed_string interpolated_string_expression char_literal character_literal
  rune_literal heredoc nowdoc
regex: regex
concat: concatenated_string
member: >-
  attribute member_expression field_expression field_access selector_expression
  member_access_expression nullsafe_member_access_expression conditional_access_expression
index: subscript subscript_expression index_expression array_access element_access_expression
call: call call_expression invocation_expression function_call_expression
method_call: >-
  method_invocation member_call_expression nullsafe_member_call_expression scoped_call_expression
new: >-
  new_expression object_creation_expression implicit_object_creation_expression composite_literal
  struct_expression
macro: macro_invocation
construct: >-
  echo_statement print_intrinsic include_expression include_once_expression require_expression
  require_once_expression shell_command_expression delete_expression exit_statement
  assert_statement
argument: argument
keyword: >-
  keyword_argument pair keyed_element field_initializer array_element_initializer jsx_attribute
  initializer_pair
shorthand: shorthand_property_identifier
list: >-
  list tuple set dictionary array object array_initializer initializer_list initializer_expression
  literal_value expression_list pattern_list tuple_pattern list_pattern array_pattern
  tuple_expression collection_expression list_literal structured_binding_declarator
array: array_creation_expression array_expression stackalloc_expression
comprehension: list_comprehension set_comprehension dictionary_comprehension generator_expression
binary: binary_expression binary_operator boolean_operator comparison_operator
unary: >-
  unary_expression unary_operator not_operator unary_op_expression prefix_unary_expression
  postfix_unary_expression pointer_expression update_expression sizeof_expression inc_statement
  dec_statement
first: >-
  slice_expression type_assertion_expression generic_function as_expression satisfies_expression
  instantiation_expression
last: type_assertion
cast: cast_expression type_cast_expression type_conversion_expression
assign: >-
  assignment augmented_assignment assignment_expression augmented_assignment_expression
  assignment_statement short_var_declaration compound_assignment_expr named_expression
  let_condition
alias: as_pattern
declaration: >-
  declaration field_declaration local_variable_declaration variable_declaration constant_declaration
variable: >-
  variable_declarator let_declaration const_item static_item var_spec const_spec resource
  const_element property_element preproc_def field_definition public_field_definition
imports: import_statement import_from_statement import_spec use_declaration
renaming: import_declaration using_directive namespace_use_declaration
class: class class_declaration abstract_class_declaration class_definition class_specifier
function: >-
  function_definition function_declaration function_expression generator_function_declaration
  method_declaration method_definition constructor_declaration local_function_statement
  function_item arrow_function lambda lambda_expression func_literal closure_expression
  anonymous_function anonymous_method_expression
if: if_statement if_expression conditional_expression ternary_expression preproc_if preproc_ifdef
loop: >-
  for_statement for_in_statement enhanced_for_statement foreach_statement for_range_loop
  for_expression while_statement while_expression do_statement loop_expression
switch: >-
  switch_statement switch_expression expression_switch_statement match_expression match_statement
try: try_statement try_with_resources_statement
return: return_statement return_expression
throw: raise_statement throw_statement throw_expression goto_statement
break: break_statement continue_statement break_expression continue_expression
