//! Neovim, with the plug-in and with `lsp/resect.lua` alone.

use std::fs;

use super::{editor, home, scene};
use crate::support::{Project, repository, run};

/// Runs `script` after `neovim.lua`, with pyright beside resect. A failed `assert` fails the test.
#[track_caller]
fn drive_with(project: &Project, has_plugin: bool, settings: &str, script: &str) {
    fs::create_dir_all(home(project).join("lsp")).unwrap();
    fs::copy(repository("editors/neovim/lsp/resect.lua"), home(project).join("lsp/resect.lua")).unwrap();
    let folder = if has_plugin { repository("editors/neovim") } else { home(project) };
    let setup = format!("vim.lsp.config('resect', {{ settings = {{ resect = {settings} }} }})\n");
    let file = home(project).join("test.lua");
    fs::write(&file, [&setup, include_str!("neovim.lua"), script].concat()).unwrap();

    let mut nvim = editor(project, "nvim");
    nvim.args(["--clean", "-n", "--cmd", "let g:loaded_python3_provider=0", "--cmd"]);
    let ended = run(nvim.arg(format!("set runtimepath^={}", folder.display())).arg("-l").arg(file), "");
    assert_eq!(ended.status, Some(0), "{}", ended.stderr);
}

#[track_caller]
fn drive(project: &Project, script: &str) {
    drive_with(project, false, "{ preview = 'never' }", script);
}

#[test]
fn the_plug_in_prompts_previews_and_verifies() {
    let (project, model) = scene();
    let script = r#"
        open('shop/cart.py')
        keys('2Gfsvf)<Esc>')
        choose('Extract variable')
        answer('1x', 'gross')
        await_edit(function() vim.cmd("'<,'>Resect") end)
        assert(lines('shop/cart.py')[3] == '    amount = gross')

        assert(refusal(function() vim.cmd('Resect rename gross to amount') end):find('already'), told)
        vim.cmd('Resect places')
        assert(vim.bo.buftype == 'quickfix' and vim.fn.getqflist()[1].col == 5, vim.inspect(vim.fn.getqflist()))
        vim.cmd.cclose()
        assert(refusal(function() vim.cmd('Resect verify replace call sum with max') end):find('UNSAFE.*assert 2 == 3'), told)
        refusal(function() vim.cmd('Resect verify') end)
        refusal(function() vim.cmd('Resect rename gross to amount') end)
        assert(require('resect').status() == 'resect: will verify')
        await_edit(function() vim.cmd('Resect inline gross') end)
        assert(told:find('resect: SAFE', 1, true), told)
        await(function() return require('resect').status() == '' end)

        answer('make it clearer')
        assert(preview(function() vim.cmd('Resect ai') end):find('Name the shouting.*%+def shout'))
        keys('q')
        assert(not text('shop/cart.py'):find('shout') and vim.bo.filetype == 'python')

        keys('1G0w')
        choose('Change the signature')
        answer('prices, discount, rush = False')
        await_edit(vim.lsp.buf.code_action)
        assert(text('shop/cart.py'):find('discount: int = 0, rush=False'), text('shop/cart.py'))

        choose('Move `total`')
        answer('shop/sums.py')
        assert(preview(function() vim.cmd('Resect') end):find('+++ b/shop/sums.py', 1, true))
        accept('tests/test_cart.py', 'from shop.sums import total')
        assert(text('shop/sums.py'):find('def total') and not text('shop/cart.py'):find('def total'))

        preview(function() vim.cmd('Resect move total in shop/sums.py to shop/desk.py') end)
        accept('shop/desk.py', 'def total')
        assert(not vim.endswith(text('shop/desk.py'), '\n'), text('shop/desk.py'))

        open('shop/bills.py')
        keys('2Gfp')
        answer('settle')
        assert(preview(function() vim.cmd('Resect rename') end):find('[ ] shop/desk.py:5:32', 1, true))
        keys('t')
        await(function() return text('resect://preview'):find('[x] shop/desk.py:5:32', 1, true) end)
        accept('shop/desk.py', 'Bill().settle() + item.settle()')

        choose('Split class')
        answer('settle', 'Payable')
        await_edit(function() vim.cmd('Resect') end)
        assert(text('shop/bills.py'):find('class Bill(Payable)', 1, true), text('shop/bills.py'))

        assert(vim.deep_equal(vim.fn.getcompletion('Resect re', 'cmdline'), { 'remove', 'rename', 'replace' }))
        assert(vim.deep_equal(vim.fn.getcompletion('Resect move to shop/d', 'cmdline'), { 'shop/desk.py' }))
        vim.cmd('checkhealth resect')
        await(function() return text('%'):find('pyright renames too.*OK for verification: found python') end)
        assert(not text('%'):find('ERROR'), text('%'))
    "#;
    drive_with(&project, true, &format!("{{ baseUrl = '{}' }}", model.url), script);
}

#[test]
fn it_goes_to_a_site_that_has_to_be_changed_by_hand() {
    let project = Project::new([("pyproject.toml", ""), ("a.py", super::DRAWING)]);
    let script = r#"
        open('a.py')
        preview(function() vim.cmd('Resect rename draw_line to stroke') end)
        keys('t')
        await(function() return text('resect://preview'):find('change it by hand', 1, true) end)
        accept('a.py', 'self.stroke()')
        await(function() return told and told:find('now change a.py:6:') end)
        assert(vim.fn.getline('.'):sub(vim.fn.col('.'), vim.fn.col('.') + 6) == 'f"draw_', vim.inspect(vim.fn.getcurpos()))
    "#;
    drive_with(&project, true, "{ preview = 'auto' }", script);
}

#[test]
fn without_the_plug_in_a_comment_gives_a_name_and_a_diff_comes_with_a_question() {
    let script = r#"
        open('shop/cart.py')
        keys('2GO# resect: extract as reduced<Esc>Vjjj')
        pick('refactor.rewrite.ai')
        assert(text('shop/cart.py'):find('amount = reduced(', 1, true) and not text('shop/cart.py'):find('resect'))

        open('shop/bills.py')
        keys('2Gfp')
        local seen, wanted = {}, { 'Include shop/desk.py:5:32', 'Apply' }
        vim.lsp.handlers['window/showMessageRequest'] = function(_, params)
            table.insert(seen, text('%'))
            assert(vim.bo.filetype == 'diff' and not text('shop/bills.py'):find('settle'))
            return vim.iter(params.actions):find(function(it) return vim.startswith(it.title, wanted[#seen]) end)
        end
        vim.lsp.buf.rename('settle', { name = 'resect' })
        await(function() return text('shop/desk.py'):find('Bill().settle() + item.settle()', 1, true) end)
        assert(seen[1]:find('+    return Bill().settle() + item.pay()', 1, true), seen[1])
        assert(vim.fn.expand('%:t') == 'bills.py')
    "#;
    drive_with(&scene().0, false, "{ preview = 'auto' }", script);
}

#[test]
fn it_renames_extracts_and_inlines_in_unsaved_buffers() {
    let project = Project::new([
        ("pyproject.toml", ""),
        (
            "cart.py",
            "def total(items, rate):\n    net = sum(items)\n    tax = net * rate\n    print(net + tax)\n",
        ),
        ("main.py", "from cart import total\n"),
        ("report.py", "\u{feff}import cart; print('🙂', cart.total)\r\n"),
    ]);
    let on_disk = project.files();
    let script = r#"
        open('main.py')
        keys('Goprint("é🙂", total([1], 2))<Esc>Ft')
        rename('amount')
        expect('main.py', { 'from cart import amount', 'print("é🙂", amount([1], 2))' })
        expect('report.py', { "import cart; print('🙂', cart.amount)" })

        open('cart.py')
        keys('3G^')
        pick('refactor.inline.variable')
        expect('cart.py', { 'def amount(items, rate):', '    net = sum(items)', '    print(net + net * rate)' })

        keys('3GV')
        pick('refactor.extract.function')
        local text = table.concat(lines('cart.py'), '\n')
        local name = assert(text:match('def ([%w_]+)%(rate, net%):\n    print%(net %+ net %* rate%)'), text)
        assert(text:find('    net = sum(items)\n    ' .. name .. '(rate, net)', 1, true), text)
    "#;
    drive(&project, script);
    assert_eq!(project.files(), on_disk);
}

#[test]
fn it_asks_about_each_uncertain_site_and_a_no_spares_only_that_one() {
    let classes = "class Cart:\n    def total(self): ...\nclass Bill:\n    def total(self): ...\n";
    let uses = "def show(x, y):\n    x.total(), Cart().total(), y.total(), Cart.total\n";
    let project = Project::new([("pyproject.toml", String::new()), ("a.py", format!("{classes}{uses}"))]);
    let script = r#"
        local asked = 0
        vim.fn.confirm = function(question)
            asked = asked + 1
            return question:find('a.py:6:7', 1, true) and 2 or 1
        end
        open('a.py')
        keys('2Gft')
        rename('amount')
        assert(asked == 2, asked)
        assert(lines('a.py')[2] == '    def amount(self): ...')
        assert(lines('a.py')[6] == '    x.total(), Cart().amount(), y.amount(), Cart.amount', lines('a.py')[6])
    "#;
    drive(&project, script);
}

#[test]
fn it_applies_a_previewed_plan_that_creates_and_moves_files() {
    let project = Project::new([
        ("pyproject.toml", ""),
        ("main.py", "from tax import NAME, RATE\n"),
        ("tax.py", "RATE = 1\nNAME = 'tax'\n"),
    ]);
    let script = r#"
        open('main.py')
        local client = vim.lsp.get_clients({ name = 'resect' })[1]
        local answer = client:request_sync('resect/preview', { plan = { instructions = {
            { id = 'a', action = 'move_symbol', source_file = 'tax.py', target_file = 'rates.py', symbol_name = 'RATE' },
            { id = 'b', action = 'move_file', source_file = 'tax.py', target_file = 'vat.py' },
        } } }, PATIENCE).result
        vim.lsp.util.apply_workspace_edit(assert(answer.edit, vim.inspect(answer)), client.offset_encoding)
        vim.cmd('silent wall')
    "#;
    drive(&project, script);
    let expected = [
        ("main.py", "from rates import RATE\nfrom vat import NAME\n"),
        ("pyproject.toml", ""),
        ("rates.py", "RATE = 1\n"),
        ("vat.py", "NAME = 'tax'\n"),
    ];
    assert_eq!(project.files(), expected.map(|(path, text)| (path.to_owned(), text.into())).into());
}
