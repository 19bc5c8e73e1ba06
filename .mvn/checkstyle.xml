<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE module PUBLIC "-//Checkstyle//DTD Checkstyle Configuration 1.3//EN"
    "https://checkstyle.org/dtds/configuration_1_3.dtd">
<!-- Layout is the formatter's job. These rules cover what it leaves alone. -->
<module name="Checker">
  <property name="charset" value="UTF-8"/>

  <!-- Checkstyle cannot parse a module's declaration. -->
  <module name="BeforeExecutionExclusionFileFilter">
    <property name="fileNamePattern" value="module-info\.java$"/>
  </module>

  <module name="FileLength">
    <property name="max" value="700"/>
  </module>

  <module name="TreeWalker">
    <module name="SuppressWarningsHolder"/>

    <module name="AvoidStarImport"/>
    <module name="RedundantImport"/>
    <module name="UnusedImports"/>

    <module name="PackageName"/>
    <module name="TypeName"/>
    <module name="MethodName"/>
    <module name="MemberName"/>
    <module name="ParameterName"/>
    <module name="LocalVariableName"/>
    <module name="OuterTypeFilename"/>
    <module name="OneTopLevelClass"/>

    <module name="NeedBraces"/>
    <module name="EmptyStatement"/>
    <module name="EmptyCatchBlock">
      <property name="exceptionVariableName" value="expected|ignored"/>
    </module>
    <module name="FallThrough"/>
    <module name="DefaultComesLast"/>
    <module name="EqualsHashCode"/>
    <module name="CovariantEquals"/>
    <module name="StringLiteralEquality"/>
    <module name="SimplifyBooleanExpression"/>
    <module name="SimplifyBooleanReturn"/>
    <module name="NoFinalizer"/>
    <module name="ModifierOrder"/>
    <module name="UpperEll"/>
    <module name="ArrayTypeStyle"/>
    <module name="MethodLength">
      <property name="id" value="sourceOnly"/>
      <property name="max" value="100"/>
    </module>

    <module name="MissingJavadocType">
      <property name="id" value="sourceOnly"/>
    </module>
    <module name="InvalidJavadocPosition"/>
  </module>

  <module name="SuppressWarningsFilter"/>
  <module name="SuppressionSingleFilter">
    <property name="id" value="sourceOnly"/>
    <property name="files" value="[\\/]src[\\/]test[\\/]"/>
  </module>
</module>
