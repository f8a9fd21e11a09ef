<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/stallscope/Stallscope">
    <file>style.css</file>
    <file>high-contrast.css</file>
    <file alias="icons/scalable/apps/org.stallscope.Stallscope.svg">org.stallscope.Stallscope.svg</file>
    <file alias="gtk/help-overlay.ui" preprocess="xml-stripblanks">help-overlay.ui</file>
    <file alias="gtk/menus.ui" preprocess="xml-stripblanks">menus.ui</file>
    <file preprocess="xml-stripblanks">sts-anchor-bar.ui</file>
    <file preprocess="xml-stripblanks">sts-bookmark-editor.ui</file>
    <file preprocess="xml-stripblanks">sts-bookmarks-button.ui</file>
    <file preprocess="xml-stripblanks">sts-call-tree-pane.ui</file>
    <file preprocess="xml-stripblanks">sts-compare-pane.ui</file>
    <file preprocess="xml-stripblanks">sts-details-pane.ui</file>
    <file preprocess="xml-stripblanks">sts-facet-window.ui</file>
    <file preprocess="xml-stripblanks">sts-filters-pane.ui</file>
    <file preprocess="xml-stripblanks">sts-findings-list.ui</file>
    <file preprocess="xml-stripblanks">sts-flame-view.ui</file>
    <file preprocess="xml-stripblanks">sts-process-picker.ui</file>
    <file preprocess="xml-stripblanks">sts-loading-page.ui</file>
    <file preprocess="xml-stripblanks">sts-overview-pane.ui</file>
    <file preprocess="xml-stripblanks">sts-range-details.ui</file>
    <file preprocess="xml-stripblanks">sts-range-summary.ui</file>
    <file preprocess="xml-stripblanks">sts-record-dialog.ui</file>
    <file preprocess="xml-stripblanks">sts-search-pane.ui</file>
    <file preprocess="xml-stripblanks">sts-table-view.ui</file>
    <file preprocess="xml-stripblanks">sts-slowest-list.ui</file>
    <file preprocess="xml-stripblanks">sts-spans-pane.ui</file>
    <file preprocess="xml-stripblanks">sts-symbols-dialog.ui</file>
    <file preprocess="xml-stripblanks">sts-timeline.ui</file>
    <file preprocess="xml-stripblanks">sts-wait-graph-view.ui</file>
    <file preprocess="xml-stripblanks">sts-waits-pane.ui</file>
    <file preprocess="xml-stripblanks">sts-why-pane.ui</file>
    <file preprocess="xml-stripblanks">sts-window.ui</file>
    <file preprocess="xml-stripblanks">sts-workspace.ui</file>
  </gresource>
</gresources>
