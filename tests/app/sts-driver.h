/* Drives the real window as a user would: the program runs in this process, so that a test can see what
 * it shows, while clicks and keys come from xdotool through the X server. */
#pragma once

#include "sts-test.h"
#include "sts-timeline.h"
#include "sts-window.h"

/* The window of the running test. */
extern StsWindow *window;

/* Adds a test that gets a new window, and afterwards checks that closing it frees the capture. @capture is
 * a path in the source tree, or NULL for the welcome page. */
void driver_add(const char *name, const char *capture, void (*run)(void));
int driver_run(void);

/* A number from the environment. */
guint driver_read_setting(const char *name, guint by_default);

/* Runs the program until it has nothing left to do. Every action below ends with this. */
void driver_settle(void);
gboolean driver_is_busy(void);

/* Runs the program until the pointer at @place is set. */
void driver_wait_for(gpointer place, const char *what);

void driver_open(const char *path);

/* Closes the window, checks that its capture is freed, and opens a new one. @path can be NULL. */
void driver_reopen(const char *path);

StsSession *driver_session(void);
StsScene driver_scene(void);

/* Text is that of a label or a table cell in sight, in any window or menu, and may hold * and ?. */
gboolean driver_sees(const char *text);
void driver_expect(const char *text);
void driver_expect_gone(const char *text);

/* The labels of one line or table row, separated by |, as in "Duration|6.800 ms". */
void driver_expect_row(const char *cells);

/* @what is xdotool's: "click 1", "click 3", "click --repeat 2 1". */
void driver_point_at(const char *text, const char *what);
void driver_click(const char *text);
void driver_click_in_row(const char *cells, const char *text);
void driver_click_tooltip(const char *tooltip);
void driver_point_in(GtkWidget *widget, double x, double y, const char *what);

/* At @milliseconds since the capture's start, in a row of the lane with that key, such as "thread:AppMain".
 */
void driver_point_at_lane(const char *key, int row, double milliseconds, const char *what);

/* Gives xdotool a command, and unlike the others does not wait for what follows from it. */
void driver_send(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* What xdotool calls a window or a popover. */
gulong driver_get_xid(gpointer native);

/* Keys as xdotool names them, separated by spaces. */
void driver_press(const char *keys);
void driver_type(const char *text);

/* Gives the keyboard to the window with that title, once it is there; NULL is the main window. */
GtkWindow *driver_focus(const char *title);

/* The widget in sight with that id in its template. */
GtkWidget *driver_find(const char *id);

/* The first widget of that type at or below @widget, in sight or not; else NULL. */
GtkWidget *driver_find_in(GtkWidget *widget, GType type);

/* Answers the file chooser with that title. Returns the path, in the tests' home folder. */
const char *driver_save_as(const char *title, const char *name);

/* The same for a file that is already there. */
void driver_save_over(const char *title, const char *name);

const char *driver_read_clipboard(void);
